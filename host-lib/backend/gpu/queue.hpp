// Streams, events and graphs on a GPU.
#pragma once

#include <memory>
#include <span>

#include "backend/gpu/gpu.hpp"

namespace oxide::detail {

std::unique_ptr<Queue> create_gpu_queue(const std::shared_ptr<Gpu>& gpu);
std::unique_ptr<Queue> borrow_gpu_queue(const std::shared_ptr<Gpu>& gpu, CUstream stream);
std::unique_ptr<Recording> record_gpu_graph(const std::shared_ptr<Gpu>& gpu, std::span<const GraphNode> nodes);

}  // namespace oxide::detail
