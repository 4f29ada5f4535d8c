// Checks every access of a sanitized kernel, and throws a `Fault` for the first that is wrong.
#pragma once

#include "cpu/objects.hpp"
#include "cpu/order.hpp"
#include "cpu/shadow.hpp"

namespace oxide::cpu {

class Sanitizer {
 public:
  Sanitizer(const Image& image, const KernelCode& kernel, const Launch& launch, const std::byte* globals)
      : launch_(launch), objects_(image, kernel, launch, globals), shadow_(launch) {}

  Order& order() { return order_; }

  void start(Block& block);
  void finish(Block& block);

  /// Serves `Request::Access`.
  void check_request(const Thread& thread);

  /// An access that the thread makes, or that it starts and the agent carries out.
  void check(const Thread& thread, Agent agent, std::span<const std::byte> memory, Use use);

 private:
  void check_provenance(const Thread& thread, std::span<const std::byte> memory, Use use) const;
  void check_visit(const Thread& thread, Agent agent, Block& host) const;
  void check_initialized(const Thread& thread, const Object& object, std::span<const std::byte> memory);
  std::string describe(const Access& access) const;

  const Launch& launch_;
  Objects objects_;
  Order order_;
  Shadow shadow_;
  /// Held back until the cluster ends: if the missing write comes later, the race says more.
  std::optional<Fault> uninitialized_;
};

}  // namespace oxide::cpu
