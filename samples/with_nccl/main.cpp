// An NCCL all-reduce between two oxide kernels. Start one process for each GPU, on any number of machines:
//
//   sample_with_nccl RANK RANKS FILE
//
// FILE is a new path that all ranks can see. With no arguments there is one rank.
#include <cuda_runtime_api.h>
#include <nccl.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <thread>

#include "../sample.hpp"
#include "kernels.oxide.hpp"

static void check(ncclResult_t result) {
  if (result != ncclSuccess) throw std::runtime_error(ncclGetErrorString(result));
}

/// Rank 0 makes the id, and the others read it from the file.
static ncclUniqueId agree_on_id(int rank, int ranks, const std::string& file) {
  ncclUniqueId id{};
  if (rank == 0) {
    check(ncclGetUniqueId(&id));
    if (ranks == 1) return id;
    std::ofstream(file + ".partial", std::ios::binary).write(id.internal, sizeof id.internal);
    std::filesystem::rename(file + ".partial", file);
    return id;
  }
  for (int seconds = 0; !std::ifstream(file, std::ios::binary).read(id.internal, sizeof id.internal); ++seconds) {
    if (seconds == 60) throw std::runtime_error("rank 0 has not written " + file);
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
  return id;
}

int main(int argc, char** argv) {
  if (argc != 1 && argc != 4) throw std::invalid_argument("usage: sample_with_nccl [RANK RANKS FILE]");
  const int rank = argc == 1 ? 0 : std::stoi(argv[1]);
  const int ranks = argc == 1 ? 1 : std::stoi(argv[2]);
  if (oxide::Context::gpu_count() == 0) return sample::skip("a GPU");

  const oxide::Context ctx(rank % oxide::Context::gpu_count());
  const auto module = kernels::load(ctx);
  const auto stream = ctx.new_stream();
  if (cudaSetDevice(ctx.ordinal()) != cudaSuccess) throw std::runtime_error("cannot select the GPU for NCCL");
  ncclComm_t communicator = nullptr;
  check(ncclCommInitRank(&communicator, ranks, agree_on_id(rank, ranks, argc == 1 ? "" : argv[3]), rank));

  auto share = oxide::DeviceBuffer<float>::uninitialized(stream, 1024);
  auto mean = oxide::DeviceBuffer<float>::uninitialized(stream, share.len());
  const auto config = oxide::LaunchConfig::for_num_elems(share.len());
  module.contribute(stream, config, share, static_cast<float>(2 * (rank + 1)));
  oxide::run_foreign(stream, {oxide::reads(share), oxide::writes(mean)}, [&] {
    check(ncclAllReduce(share.data(), mean.data(), share.len(), ncclFloat, ncclSum, communicator,
                        stream.native_handle()));
  });
  module.divide(stream, config, mean, static_cast<float>(ranks));

  // The weights 2, 4, ... have the mean `ranks + 1`.
  std::vector<float> expected(mean.len());
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = static_cast<float>((ranks + 1) * i);
  const bool right = mean.to_host(stream) == expected;
  check(ncclCommDestroy(communicator));
  return sample::verdict("an NCCL all-reduce", ctx, right);
}
