#include <catch2/catch.hpp>
#include <cstring>
#include <fstream>

#include "jit.hpp"

namespace {

using namespace oxide;
using Kind = cpu::Fault::Kind;
using Catch::Contains;

const std::filesystem::path kSource = OXIDE_FOLDER "/faults.cu";

const cpu::Launch kOneWarp{.block = {32, 1, 1}};
const cpu::Launch kOneBlock{.block = {64, 1, 1}};
const cpu::Launch kTwoBlocks{.grid = {2, 1, 1}, .block = {64, 1, 1}};
const cpu::Launch kCooperative{.grid = {2, 1, 1}, .block = {64, 1, 1}, .cooperative = true};
const cpu::Launch kClusters{.grid = {4, 1, 1}, .block = {64, 1, 1}, .cluster = {2, 1, 1}};

const cpu::Image& sanitized() {
  static const test::JitModule module(kSource, {.sanitize = true, .optimize = false});
  return module.image();
}

const cpu::Image& plain() {
  static const test::JitModule module(kSource, {});
  return module.image();
}

std::optional<cpu::Fault> run(const cpu::Image& image, const std::string& name, cpu::Launch launch, bool mended) {
  std::vector<int> data(256);
  // For the kernels that copy tiles, the second half starts with a descriptor of the first.
  const cpu::TensorMap tensor{
      .data = reinterpret_cast<std::byte*>(data.data()), .extents = {128}, .strides = {4}, .box = {32}, .rank = 1};
  std::memcpy(&data[128], &tensor, sizeof tensor);
  const struct {
    int* data;
    std::size_t length;
    bool mended;
  } arguments{data.data(), data.size(), mended};
  const cpu::Region region{"data", data.data(), data.size() * sizeof(int), sizeof(int), true};
  launch.arguments = &arguments;
  launch.regions = {&region, 1};
  const cpu::Module module(image);
  const cpu::KernelCode* kernel = module.kernel(name);
  REQUIRE(kernel);
  REQUIRE(!kernel->lacks);
  return module.run(*kernel, launch);
}

std::vector<int> marked_lines(const std::string& name) {
  std::ifstream source(kSource);
  std::vector<int> marked;
  bool inside = false;
  int number = 0;
  for (std::string line; ++number, std::getline(source, line);) {
    if (line.starts_with("KERNEL(")) inside = line.starts_with("KERNEL(" + name + ")");
    if (inside && line.ends_with("// reported")) marked.push_back(number);
  }
  return marked;
}

std::string message_of(const std::optional<cpu::Fault>& fault) { return fault ? fault->message : "no fault"; }

/// Checks that the kernel faults at its marked lines, and that its mended form does not. Gives the message.
std::string fault_of(const std::string& name, const cpu::Launch& launch, Kind kind,
                     const cpu::Image& image = sanitized()) {
  INFO(name);
  CHECK(message_of(run(image, name, launch, true)) == "no fault");
  const std::optional<cpu::Fault> fault = run(image, name, launch, false);
  const std::string message = message_of(fault);
  INFO(message);
  CHECK((fault && fault->kind == kind));
  for (const int line : marked_lines(name)) CHECK_THAT(message, Contains("faults.cu:" + std::to_string(line) + ":"));
  return message;
}

}  // namespace

TEST_CASE("a race names the element, both threads and both lines") {
  CHECK_THAT(fault_of("read_before_neighbour_writes", kOneBlock, Kind::Race),
             Contains("element 32 of 'tile'") && Contains("thread 31 of block 0 reads") &&
                 Contains("thread 32 of block 0 writes"));
  CHECK_THAT(fault_of("device_variable", kOneBlock, Kind::Race), Contains("'total'"));
  CHECK_THAT(fault_of("block_scope_across_blocks", kTwoBlocks, Kind::Race),
             Contains("of block 1 writes atomically, at block scope"));
}

TEST_CASE("barriers order exactly the threads that pass them") {
  for (const char* name :
       {"overwrite_in_next_iteration", "shuffle_orders_nothing", "warp_barrier_orders_one_warp",
        "masked_barriers_chain", "named_barrier_hands_over", "mbarrier_hands_over", "bytes_of_one_word"})
    fault_of(name, kOneBlock, Kind::Race);
  CHECK_THAT(fault_of("one_reader_is_left_behind", kOneWarp, Kind::Race), Contains("thread 5 of block 0 reads"));
  fault_of("block_barrier_orders_one_block", kCooperative, Kind::Race);
}

TEST_CASE("atomics order by their scope and ordering") {
  fault_of("plain_read_of_counter", kOneBlock, Kind::Race);
  fault_of("ordered_counters_stay_cheap", {.grid = {128, 1, 1}, .block = {64, 1, 1}, .cooperative = true}, Kind::Race);
  for (const char* name : {"flag_needs_release", "last_block_needs_device_fence", "lock_guards_counter"})
    fault_of(name, kTwoBlocks, Kind::Race);
}

TEST_CASE("an asynchronous copy lasts until it has been waited for") {
  for (const char* name : {"newest_group_is_pending", "barrier_before_wait", "tile_read_before_its_barrier",
                           "tile_written_while_it_is_stored"})
    CHECK_THAT(fault_of(name, kOneBlock, Kind::Race), Contains("asynchronously"));
}

TEST_CASE("another block's shared memory is reachable only between cluster barriers") {
  CHECK_THAT(fault_of("visit_before_start", kClusters, Kind::Race), Contains("after the start"));
  CHECK_THAT(fault_of("visit_outlives_block", kClusters, Kind::Race), Contains("before the exit"));
  fault_of("remote_read_needs_cluster_barrier", kClusters, Kind::Race);
}

TEST_CASE("the sanitizer finds divergence") {
  CHECK_THAT(fault_of("exit_before_barrier", kOneBlock, Kind::Divergence), Contains("thread 9 of block 0 has exited"));
  CHECK_THAT(fault_of("half_a_warp_shuffles", kOneBlock, Kind::Divergence),
             Contains("thread 16 of block 0 has exited"));
  fault_of("two_barriers", kOneBlock, Kind::Divergence);
  fault_of("shuffle_from_missing_lane", {.block = {48, 1, 1}}, Kind::Divergence);
  fault_of("mask_without_caller", kOneBlock, Kind::Divergence);
  fault_of("block_skips_grid_barrier", kCooperative, Kind::Divergence);
}

TEST_CASE("without the sanitizer, nothing waits for a thread that has exited") {
  for (const char* name : {"exit_before_barrier", "half_a_warp_shuffles"})
    CHECK(message_of(run(plain(), name, kOneBlock, false)) == "no fault");
}

TEST_CASE("an access must stay in its own object") {
  CHECK_THAT(fault_of("past_the_slice", kOneBlock, Kind::OutOfBounds),
             Contains("element 256 of 'data', which has 256"));
  CHECK_THAT(fault_of("into_the_next_array", kOneBlock, Kind::OutOfBounds), Contains("element 64 of 'first'"));
  fault_of("past_a_local_array", kOneBlock, Kind::OutOfBounds);
  fault_of("misaligned_word", kOneBlock, Kind::Misaligned);
}

TEST_CASE("each block's shared memory starts uninitialised") {
  CHECK_THAT(fault_of("never_written", kTwoBlocks, Kind::Uninitialized),
             Contains("element 40 of 'tile', in thread 40 of block 1"));
}

TEST_CASE("traps and deadlocks end any launch") {
  const cpu::Image& image = GENERATE(false, true) ? sanitized() : plain();
  CHECK_THAT(fault_of("failed_check", kOneBlock, Kind::Bounds, image),
             Contains("index 1000 is out of bounds for length 256, in thread 5"));
  CHECK_THAT(fault_of("failed_assertion", kTwoBlocks, Kind::Assertion, image), Contains("thread 6 of block 1"));
  CHECK_THAT(fault_of("endless_recursion", kOneWarp, Kind::Trap, image), Contains("stack overflow"));
  CHECK_THAT(fault_of("flag_is_never_set", kTwoBlocks, Kind::Deadlock, image), Contains("thread 0 of block 0 spins"));
  CHECK_THAT(fault_of("too_few_arrivals", kOneBlock, Kind::Deadlock, image), Contains("with 63 more"));
}

TEST_CASE("a kernel with an operation that the executor lacks says which") {
  CHECK_THAT(cpu::Module(plain()).kernel("needs_tensor_cores")->lacks, Contains("wgmma.fence"));
}

TEST_CASE("an image from a later release is refused") {
  cpu::Image later = plain();
  ++later.version;
  CHECK_THROWS_WITH(cpu::Module(later), Contains("later release"));
}
