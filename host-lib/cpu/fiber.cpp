#include "cpu/fiber.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace oxide::cpu {

namespace context = boost::context::detail;

namespace {

/// An odd number of cache lines, so that the tops of the stacks fall in different sets of the cache.
std::size_t staggered(std::size_t bytes) {
  constexpr std::size_t kPage = 4096, kStagger = 5 * 64;
  return (bytes + kPage - 1) / kPage * kPage + kStagger;
}

}  // namespace

Stacks::Stacks(std::size_t count, std::size_t bytes) : stride_(staggered(bytes)), total_(count * stride_) {
  void* memory =
      mmap(nullptr, total_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, total_, MADV_NOHUGEPAGE);
  memory_ = static_cast<std::byte*>(memory);
}

Stacks::~Stacks() {
#ifdef __SANITIZE_ADDRESS__
  __asan_unpoison_memory_region(memory_, total_);
#endif
  munmap(memory_, total_);
}

void Fiber::start(std::span<std::byte> stack, void (*body)(void*), void* argument) {
  stack_ = stack;
  body_ = body;
  argument_ = argument;
  context_ = context::make_fcontext(stack.data() + stack.size(), stack.size(), enter);
}

void Fiber::switch_to(Fiber& next) {
  void* fake_stack = nullptr;
  const context::transfer_t from = jump(next, &fake_stack);
  arrive(from, fake_stack);
}

void Fiber::exit_to(Fiber& next) {
  jump(next, nullptr);
  std::abort();
}

void Fiber::enter(context::transfer_t from) {
  arrive(from, nullptr);
  const Fiber& self = *static_cast<Fiber*>(from.data)->next_;
  self.body_(self.argument_);
}

void Fiber::arrive(context::transfer_t from, [[maybe_unused]] void* fake_stack) {
  Fiber& previous = *static_cast<Fiber*>(from.data);
  previous.context_ = from.fctx;
#ifdef __SANITIZE_ADDRESS__
  const void* bottom = nullptr;
  std::size_t bytes = 0;
  __sanitizer_finish_switch_fiber(fake_stack, &bottom, &bytes);
  previous.stack_ = {static_cast<const std::byte*>(bottom), bytes};
#endif
}

context::transfer_t Fiber::jump(Fiber& next, [[maybe_unused]] void** fake_stack) {
  next_ = &next;
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(fake_stack, next.stack_.data(), next.stack_.size());
#endif
  return context::jump_fcontext(next.context_, this);
}

}  // namespace oxide::cpu
