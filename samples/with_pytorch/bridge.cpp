// A C function that Python calls with DLPack tensors. It needs no header or library of PyTorch's.
#include <exception>
#include <map>
#include <oxide/dlpack.hpp>
#include <string>

#include "kernels.oxide.hpp"

/// Loaded once for each GPU, or for the CPU, whose number is -1.
static const kernels::Module& module_on(int device) {
  static std::map<int, kernels::Module> modules;
  if (!modules.contains(device)) {
    modules.emplace(device, kernels::load(device < 0 ? oxide::Context::cpu() : oxide::Context(device)));
  }
  return modules.at(device);
}

/// Takes both tensors over, and queues the kernel on PyTorch's stream. Returns null, or an error's message.
extern "C" const char* axpy(int device, void* torch_stream, float a, DLManagedTensor* x, DLManagedTensor* y) {
  static std::string message;
  oxide::DlpackTensor owned_x(x);
  oxide::DlpackTensor owned_y(y);
  try {
    const kernels::Module& module = module_on(device);
    const oxide::Context ctx = module.loaded_module().context();
    const auto stream = oxide::Stream::borrow(ctx, torch_stream);
    const auto y_view = oxide::from_dlpack<float>(ctx, std::move(owned_y));
    module.axpy(stream, oxide::LaunchConfig::for_num_elems(y_view.len()), a,
                oxide::from_dlpack<const float>(ctx, std::move(owned_x)), y_view);
    // PyTorch's own work on the CPU is on no stream.
    if (!ctx.is_gpu()) stream.sync();
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}
