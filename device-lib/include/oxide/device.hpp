// Everything that a kernel uses. docs/device.md is the reference.
#pragma once

#include <oxide/device/async_copy.hpp>
#include <oxide/device/atomic.hpp>
#include <oxide/device/barrier.hpp>
#include <oxide/device/clc.hpp>
#include <oxide/device/cluster.hpp>
#include <oxide/device/constant.hpp>
#include <oxide/device/cooperative_groups.hpp>
#include <oxide/device/cusimd.hpp>
#include <oxide/device/debug.hpp>
#include <oxide/device/fence.hpp>
#include <oxide/device/grid.hpp>
#include <oxide/device/launch_stub.hpp>
#include <oxide/device/math.hpp>
#include <oxide/device/mma.hpp>
#include <oxide/device/pipeline.hpp>
#include <oxide/device/shared.hpp>
#include <oxide/device/slice.hpp>
#include <oxide/device/tcgen05.hpp>
#include <oxide/device/thread.hpp>
#include <oxide/device/tma.hpp>
#include <oxide/device/warp.hpp>
#include <oxide/device/wgmma.hpp>
#include <oxide/device/witness.hpp>
