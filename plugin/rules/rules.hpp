// The rules that need only the syntax tree. Each is the file of its name.
#pragma once

#include "rules/unit.hpp"

namespace oxide::rules {

/// Attributes stand where they may, with the arguments that they take.
void check_attributes(const Unit& unit, Diagnostics& found);

/// Reads a kernel's block, cluster and launch bounds into its model.
void read_shape(const Unit& unit, Kernel& kernel, Diagnostics& found);

/// Reads a kernel's `oxide::expects` into its model, which must already hold the parameters and scalars.
void read_expects(const Unit& unit, Kernel& kernel, Diagnostics& found);

/// `oxide::expects` stands only in a kernel's outermost block.
void check_expects_placement(const Unit& unit, Diagnostics& found);

/// Shared arrays and constants are declared where their memory is.
void check_storage(const Unit& unit, Diagnostics& found);

void check_signatures(const Unit& unit, Diagnostics& found);
void check_witnesses(const Unit& unit, Diagnostics& found);
void check_unsafe(const Unit& unit, Diagnostics& found);
void check_launches(const Unit& unit, Diagnostics& found);
void check_typestate(const Unit& unit, Diagnostics& found);

/// `target` is the architecture being compiled for, such as `sm_90a`.
void check_arch(const Unit& unit, std::string_view target, Diagnostics& found);

}  // namespace oxide::rules
