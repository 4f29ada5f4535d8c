// What the host library throws.
#pragma once

#include <stdexcept>

namespace oxide {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The work was refused. Nothing ran, and the context stays usable.
class LaunchError : public Error {
 public:
  using Error::Error;
};

/// The driver failed or a kernel trapped. After a trap, every later wait on that context throws the same error.
class DeviceError : public Error {
 public:
  using Error::Error;
};

}  // namespace oxide
