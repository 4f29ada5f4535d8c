// The host library: contexts, streams, memory, modules and operations. It needs no CUDA header.
#pragma once

#include <oxide/host/context.hpp>
#include <oxide/host/device_memory.hpp>
#include <oxide/host/error.hpp>
#include <oxide/host/foreign.hpp>
#include <oxide/host/host_memory.hpp>
#include <oxide/host/launch_config.hpp>
#include <oxide/host/module.hpp>
#include <oxide/host/operation.hpp>
#include <oxide/host/tensor_map.hpp>
#include <oxide/numeric.hpp>

#ifdef __CUDA__
#include <oxide/device.hpp>
#include <oxide/host/algorithms.hpp>
#include <oxide/host/launch.hpp>
#endif
