// Stacks, and switching between them.
#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>
#include <span>

namespace oxide::cpu {

/// Equal stacks in one mapping. Pages that are never touched cost nothing.
class Stacks {
 public:
  Stacks(std::size_t count, std::size_t bytes);
  ~Stacks();
  Stacks(const Stacks&) = delete;
  Stacks& operator=(const Stacks&) = delete;

  std::span<std::byte> operator[](std::size_t index) const { return {memory_ + index * stride_, stride_}; }

 private:
  std::size_t stride_, total_;
  std::byte* memory_;
};

/// A suspended line of execution. One that was never started stands for the code that first switches away from it.
///
/// It uses Boost's bare contexts because `boost::context::fiber` unwinds when it is destroyed, and a kernel's frames
/// cannot be unwound. So nothing that needs destroying may live across a switch.
class Fiber {
 public:
  void start(std::span<std::byte> stack, void (*body)(void*), void* argument);

  /// Suspends this fiber, which must be the running one.
  void switch_to(Fiber& next);
  [[noreturn]] void exit_to(Fiber& next);

  std::span<const std::byte> stack() const { return stack_; }

 private:
  static void enter(boost::context::detail::transfer_t from);
  static void arrive(boost::context::detail::transfer_t from, void* fake_stack);
  boost::context::detail::transfer_t jump(Fiber& next, void** fake_stack);

  boost::context::detail::fcontext_t context_ = nullptr;
  Fiber* next_ = nullptr;
  void (*body_)(void*) = nullptr;
  void* argument_ = nullptr;
  std::span<const std::byte> stack_;
};

}  // namespace oxide::cpu
