// Turns device IR into code for the CPU executor.
#pragma once

#include <string>

namespace llvm {
class Module;
class raw_pwrite_stream;
}  // namespace llvm

namespace oxide::lowering::cpu {

struct Options {
  /// The one symbol that the code exports: an `extern "C" const oxide::cpu::Image`.
  std::string image_symbol;
  /// JSON text, for `Image::manifest`.
  std::string manifest;
  /// Reports every access to the race detector.
  bool sanitize = false;
  /// Optimises nothing, and keeps the user's variables where a debugger finds them.
  bool debug = false;
  bool optimize = true;
};

/// Rewrites a module for this machine. It must be as Clang's code generator left it, with libdevice linked in, with
/// line tables (or all debug information, for `debug`), and before any lowering for the GPU.
/// A kernel that cannot run on the CPU is no error: the image says what it lacks.
void retarget(llvm::Module& device, const Options& options);

/// Writes a module for this machine as a position-independent object file. Retargeted code needs only libc and libm.
void write_object(llvm::Module& module, bool debug, llvm::raw_pwrite_stream& out);

}  // namespace oxide::lowering::cpu
