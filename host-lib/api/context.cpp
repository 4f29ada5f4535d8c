#include <map>
#include <mutex>
#include <oxide/host/context.hpp>
#include <oxide/host/error.hpp>

#include "runtime/internals.hpp"
#include "runtime/runtime.hpp"

namespace oxide {
namespace {

using detail::Runtime;

/// Every Context on one GPU is the same context, as their driver context is.
std::shared_ptr<Runtime> runtime_of_gpu(int ordinal) {
  struct Runtimes {
    std::mutex mutex;
    std::map<int, std::weak_ptr<Runtime>> by_ordinal;
  };
  // Never destroyed, since static objects may make contexts.
  static auto* const live = new Runtimes;
  const std::scoped_lock lock(live->mutex);
  auto runtime = live->by_ordinal[ordinal].lock();
  if (!runtime) live->by_ordinal[ordinal] = runtime = std::make_shared<Runtime>(detail::make_gpu_backend(ordinal));
  return runtime;
}

std::shared_ptr<Runtime> cpu_runtime(const std::string& note) {
  return std::make_shared<Runtime>(detail::make_cpu_backend("CPU executor" + note));
}

void require_same_backend(bool is_same, const char* action) {
  if (!is_same) throw LaunchError(std::string("cannot ") + action + ": one is on a GPU, and one on the CPU executor");
}

}  // namespace

Context::Context(int ordinal) : runtime_(runtime_of_gpu(ordinal)) {}

Context Context::cpu() { return Context(cpu_runtime("")); }

Context Context::best_available() {
  try {
    return Context(0);
  } catch (const DeviceError& error) {
    const std::string cause = error.what();
    const bool is_absent = cause.starts_with("no ");
    return Context(cpu_runtime(" (" + (is_absent ? cause.substr(0, cause.find(':')) : cause) + ")"));
  }
}

int Context::gpu_count() {
  try {
    return detail::count_gpus();
  } catch (const DeviceError&) {
    return 0;
  }
}

std::string Context::name() const { return runtime_->backend().info().name; }
bool Context::is_gpu() const { return runtime_->is_gpu(); }
int Context::ordinal() const { return runtime_->backend().info().ordinal; }
std::uint32_t Context::architecture() const { return runtime_->backend().info().architecture; }
std::uint32_t Context::multiprocessor_count() const { return runtime_->backend().info().multiprocessors; }
CUctx_st* Context::native_handle() const { return runtime_->backend().info().native_handle; }

Stream Context::default_stream() const { return {runtime_, runtime_->default_timeline()}; }

Stream Context::new_stream() const {
  return {runtime_, runtime_->make_timeline(runtime_->backend().create_queue(), /*is_borrowed=*/false)};
}

std::size_t Context::reserved_bytes() const { return runtime_->backend().reserved_bytes(); }

void Context::trim_pool() const {
  runtime_->staging().retire_all();
  runtime_->collect_all();
  runtime_->backend().trim_pool();
}

bool Event::ready() const { return marker_->reached(); }
void Event::sync() const { marker_->wait(); }
CUevent_st* Event::native_handle() const { return marker_->native_handle(); }

float Event::milliseconds_since(const Event& start) const {
  require_same_backend((native_handle() == nullptr) == (start.native_handle() == nullptr), "time two events");
  start.sync();
  sync();
  return marker_->milliseconds_since(*start.marker_);
}

Stream Stream::borrow(const Context& context, void* handle) {
  if (handle == nullptr) return context.default_stream();
  const auto& runtime = detail::Internals::runtime(context);
  return {runtime, runtime->make_timeline(runtime->backend().borrow_queue(handle), /*is_borrowed=*/true)};
}

Context Stream::context() const { return detail::Internals::context(runtime_); }
void Stream::sync() const { runtime_->sync(*detail::Internals::timeline(*this)); }
Event Stream::record() const { return Event(detail::Internals::timeline(*this)->queue().mark(/*timed=*/true)); }
CUstream_st* Stream::native_handle() const { return timeline_->queue().native_handle(); }

void Stream::wait(const Event& event) const {
  require_same_backend(runtime_->is_gpu() == (event.native_handle() != nullptr), "make a stream wait for an event");
  detail::Internals::timeline(*this)->queue().follow(event.marker_);
}

}  // namespace oxide
