// Orders other libraries' work with this one's.
#pragma once

#include <functional>
#include <initializer_list>
#include <oxide/host/elements.hpp>

namespace oxide {

/// What foreign work does to a buffer or view: see `reads` and `writes`.
struct BufferUse {
  const detail::Memory& memory;
  bool writes;
};

template <class T>
BufferUse reads(const detail::Elements<T>& buffer) {
  return {memory_of(buffer), false};
}

template <class T>
  requires(!std::is_const_v<T>)
BufferUse writes(const detail::Elements<T>& buffer) {
  return {memory_of(buffer), true};
}

/// Calls `enqueue`, which puts work on the stream's native handle, and treats that work like a kernel with these
/// uses: it is ordered against conflicting work, and keeps the buffers alive. On the CPU, `enqueue` does the work.
void run_foreign(const Stream& stream, std::initializer_list<BufferUse> uses, const std::function<void()>& enqueue);

}  // namespace oxide
