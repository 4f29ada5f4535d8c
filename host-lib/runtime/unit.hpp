// One image's kernels, loaded and ready to launch.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <unordered_map>

#include "runtime/launcher.hpp"

namespace oxide::detail {

/// It must not outlive its runtime. Its code stays loaded until the work that uses it is over.
class Unit {
 public:
  Unit(Runtime& runtime, const CodeImage& image);
  Unit(Runtime& runtime, const RegisteredKernel& kernel);
  ~Unit();
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;

  /// Null if there is none.
  Launcher* launcher(std::string_view symbol);
  const Program& program() const { return *code_->program; }
  /// Launches read the module's constants and device globals, and some write them.
  History& variables() { return variables_; }

 private:
  struct Code {
    manifest::Manifest manifest;
    std::unique_ptr<Program> program;
  };
  using Load = std::function<std::unique_ptr<Program>(const manifest::Manifest&)>;

  Unit(Runtime& runtime, std::string_view manifest, const Load& load);

  Runtime& runtime_;
  std::shared_ptr<Code> code_ = std::make_shared<Code>();
  History variables_;
  std::unordered_map<std::string_view, Launcher> launchers_;
};

}  // namespace oxide::detail
