#include <numeric>

#include "core.oxide.hpp"
#include "fixture.hpp"

namespace {

struct Collectives : Backend {
  core::Module module = core::load(ctx);
};

/// Joins `row(0)` to `row(count - 1)`.
template <class T, class Row>
std::vector<T> rows(unsigned count, Row row) {
  std::vector<T> values;
  for (unsigned i = 0; i < count; ++i) {
    for (const auto value : row(i)) values.push_back(value);
  }
  return values;
}

}  // namespace

TEST_CASE_METHOD(Collectives, "shuffles move values of any size") {
  auto out = zeros<double>(64 * 6);
  module.shuffles(stream, {.block_dim = 64}, out);
  CHECK(out.to_host(stream) == rows<double>(64, [](unsigned t) {
          const unsigned lane = t % 32;
          return std::vector<double>{1.0 * lane,
                                     t < 32 ? 0.0 : 1.0,
                                     10,
                                     (lane ^ 3) + 0.5,
                                     (lane < 2 ? lane : lane - 2) + 1e12,
                                     lane < 28 ? lane + 4.0 : lane};
        }));
}

TEST_CASE_METHOD(Collectives, "votes and matches") {
  auto out = zeros<unsigned>(32 * 10);
  module.votes(stream, kOneWarp, out);
  CHECK(out.to_host(stream) == rows<unsigned>(32, [](unsigned lane) {
          return std::vector<unsigned>{1,   0, 1, 0, 0x11111111, 11, 0xffU << lane / 8 * 8, 0x55555555U << lane % 2,
                                       ~0U, 0};
        }));
}

TEST_CASE_METHOD(Collectives, "a lane mask leaves the other lanes out") {
  auto out = zeros<unsigned>(16 * 9);
  module.lower_half(stream, kOneWarp, out);
  CHECK(out.to_host(stream) == rows<unsigned>(16, [](unsigned lane) {
          return std::vector<unsigned>{15 - lane, 9, lane ^ 1, 1, 0, 0xffff, 16, 0xffU << lane / 8 * 8, 0xffff};
        }));
}

TEST_CASE_METHOD(Collectives, "a tile counts lanes from its own first") {
  auto out = zeros<unsigned>(64 * 5);
  module.tiles(stream, {.block_dim = 64}, out);
  CHECK(out.to_host(stream) == rows<unsigned>(64, [](unsigned t) {
          const unsigned tile = t / 8;
          return std::vector<unsigned>{t % 8 + 10 * tile, tile * 8 + 2, t % 8 < 5 ? t + 3 : t, 0x49U << tile % 3 & 0xff,
                                       (tile == 1) + 2U * (tile < 2)};
        }));
}

TEST_CASE_METHOD(Collectives, "reductions and scans stay within their group") {
  const auto [kernel, group_size] =
      GENERATE(std::pair(&core::Module::combine_tiles, 4U), std::pair(&core::Module::combine_warps, 32U),
               std::pair(&core::Module::combine_blocks, 96U));
  const unsigned size = group_size;
  const auto in = table<int>(192, [](int i) { return (i * 37 % 101 - 50) | 8; });
  auto out = zeros<int>(192 * 9);
  (module.*kernel)(stream, {.grid_dim = 2, .block_dim = 96}, upload(in), out);
  CHECK(out.to_host(stream) == rows<int>(192, [&](unsigned t) {
          const auto first = in.begin() + t / size * size;
          const auto last = first + size;
          const int before = std::reduce(first, in.begin() + t);
          return std::vector{std::reduce(first, last),
                             *std::min_element(first, last),
                             *std::max_element(first, last),
                             std::reduce(first, last, -1, std::bit_and()),
                             std::reduce(first, last, 0, std::bit_or()),
                             std::reduce(first, last, 0, std::bit_xor()),
                             before + in[t],
                             before + 1000,
                             *first};
        }));
}

TEST_CASE_METHOD(Collectives, "a 3-D block is numbered as its warps are") {
  auto out = zeros<unsigned>(64);
  module.sum_ranks_in_3d(stream, {.block_dim = {8, 4, 2}}, out);
  CHECK(out.to_host(stream) == table<unsigned>(64, [](int rank) { return 2016 + rank / 32 * 10000; }));
}

TEST_CASE_METHOD(Collectives, "a grid barrier orders blocks, again and again") {
  const int blocks = GENERATE(1, 7);
  auto values = upload(iota<int>(blocks * 32));
  module.rotate_blocks(stream, {.grid_dim = blocks, .block_dim = 32}, values);
  CHECK(values.to_host(stream) == table<int>(blocks * 32, [&](int i) { return (i + 4 * 32) % (blocks * 32); }));
}

TEST_CASE_METHOD(Collectives, "a named barrier holds one warp until another arrives") {
  auto out = zeros<unsigned>(32);
  module.hand_over(stream, {.block_dim = 64}, out);
  CHECK(out.to_host(stream) == table<unsigned>(32, [](int t) { return t + 32; }));
}
