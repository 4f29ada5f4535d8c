#include "cpu/sanitizer.hpp"

#include "cpu/reports.hpp"

namespace oxide::cpu {
namespace {

Use use_at(const Site& site) {
  const bool writes = site.mode == Mode::Write || site.mode == Mode::Update;
  if (site.scope == Scope::None) return writes ? Use::Write : Use::Read;
  return writes ? Use::AtomicWrite : Use::AtomicRead;
}

std::string describe_range(std::span<const std::byte> memory, Use use) {
  return (is_write(use) ? "write of " : "read of ") + std::to_string(memory.size()) +
         (memory.size() == 1 ? " byte" : " bytes");
}

Fault out_of_bounds(const Thread& thread, std::span<const std::byte> memory, Use use, const Object* origin) {
  const std::string where = origin ? "at " + origin->describe(memory.data()) + ", which has " +
                                         std::to_string(origin->memory.size() / origin->element_bytes)
                                   : "outside every object of the kernel";
  return report(Fault::Kind::OutOfBounds, thread, "out-of-bounds " + describe_range(memory, use) + " " + where);
}

Fault lifetime_race(const Thread& visitor, const Site& site, const Block& host, const std::string& event) {
  return {Fault::Kind::Race,
          "data race on distributed shared memory: " + describe(visitor) + " reaches it at " + describe(site) +
              ", but nothing orders that " + event + " of the block of " + describe(host.threads.front()),
          site.line};
}

}  // namespace

void Sanitizer::start(Block& block) {
  shadow_.forget(block.shared);
  order_.forget(block.shared);
  block.visits.clear();
  for (Thread& thread : block.threads) thread.knowledge = {};
}

void Sanitizer::finish(Block& block) {
  if (uninitialized_ && block.cluster->live == 0) throw Fault(*uninitialized_);
  if (block.visits.empty()) return;
  Clock known;
  order_.release(block, known);
  for (const auto& [visitor, visit] : block.visits)
    if (!knows(known, agent_of(*visitor), visit.time))
      throw lifetime_race(*visitor, *visit.site, block, "before the exit");
}

void Sanitizer::check_request(const Thread& thread) {
  const std::span<const std::byte> memory(pointer_operand(thread, 0), thread.operands[1]);
  if (memory.empty()) return;
  const Use use = use_at(*thread.site);
  check_provenance(thread, memory, use);
  if (const std::uint64_t alignment = thread.operands[2]; thread.operands[0] % alignment != 0)
    throw report(Fault::Kind::Misaligned, thread,
                 "the " + describe_range(memory, use) + " is not aligned to " + std::to_string(alignment));
  check(thread, agent_of(thread), memory, use);
}

/// An access must stay in the object that its pointer came from, even if another lies next to it.
void Sanitizer::check_provenance(const Thread& thread, std::span<const std::byte> memory, Use use) const {
  const std::byte* base = pointer_operand(thread, 3);
  if (!base) return;
  const std::size_t known_size = thread.operands[4];
  if (known_size && Object{.memory = {base, known_size}}.contains(memory)) return;
  if (!known_size) {
    const std::byte* start = std::min(base, memory.data());
    if (objects_.find(thread, {start, std::max(base, memory.data() + memory.size())})) return;
  }

  std::optional<Object> origin = objects_.find(thread, {base, 1});
  if (!origin) origin = objects_.find(thread, {base, std::size_t{0}});
  if (!origin) return;
  if (origin->kind == Object::Kind::Local && known_size) origin->memory = {base, known_size};
  throw out_of_bounds(thread, memory, use, &*origin);
}

void Sanitizer::check(const Thread& thread, Agent agent, std::span<const std::byte> memory, Use use) {
  const std::optional<Object> object = objects_.find(thread, memory);
  if (!object) throw out_of_bounds(thread, memory, use, nullptr);
  if (object->kind == Object::Kind::Local) return;
  if (object->kind == Object::Kind::ReadOnly) {
    if (!is_write(use)) return;
    throw report(Fault::Kind::OutOfBounds, thread,
                 "write to " + object->describe(memory.data()) + ", which is read-only");
  }

  if (object->kind == Object::Kind::Shared) {
    if (Block& host = *thread.block->cluster->owner(memory.data()); &host != thread.block)
      check_visit(thread, agent, host);
    if (launch_.report_uninitialized && (!is_write(use) || thread.site->mode == Mode::Update))
      check_initialized(thread, *object, memory);
  }
  const Access access{agent, thread.site, thread.block->id, order_.now(), static_cast<std::uint16_t>(thread.id), use};
  if (const std::optional<Conflict> conflict = shadow_.record(access, thread, memory))
    throw Fault{Fault::Kind::Race,
                "data race on " + object->describe(conflict->address) + ": nothing orders these accesses\n  " +
                    describe(conflict->earlier) + "\n  " + describe(access),
                thread.site->line};
}

/// A block's start and exit count as writes to its shared memory.
void Sanitizer::check_visit(const Thread& thread, Agent agent, Block& host) const {
  if (host.live == 0) throw lifetime_race(thread, *thread.site, host, "before the exit");
  if (!knows_of(thread.knowledge.clock, host)) throw lifetime_race(thread, *thread.site, host, "after the start");
  if (agent == agent_of(thread)) host.visits[&thread] = {thread.site, order_.now()};
}

void Sanitizer::check_initialized(const Thread& thread, const Object& object, std::span<const std::byte> memory) {
  const std::size_t needed = thread.site->mode == Mode::Copy ? 1 : memory.size();
  if (!uninitialized_ && shadow_.count_written(memory) < needed)
    uninitialized_ = report(Fault::Kind::Uninitialized, thread,
                            "read of uninitialised shared memory at " + object.describe(memory.data()));
}

std::string Sanitizer::describe(const Access& access) const {
  const Request request = access.site->request;
  const char* manner = request == Request::CopyAsync || request == Request::TmaLoad || request == Request::TmaStore
                           ? " asynchronously"
                       : !is_atomic(access.use)               ? ""
                       : access.site->scope == Scope::Block   ? " atomically, at block scope,"
                       : access.site->scope == Scope::Cluster ? " atomically, at cluster scope,"
                                                              : " atomically";
  return describe_thread(access.block, access.thread, launch_) + (is_write(access.use) ? " writes" : " reads") +
         manner + " at " + cpu::describe(*access.site);
}

}  // namespace oxide::cpu
