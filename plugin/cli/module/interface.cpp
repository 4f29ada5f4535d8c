#include "cli/module/interface.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

#include <stdexcept>

#include "manifest/json.hpp"

namespace oxide::cli {
namespace {

using manifest::Constant;
using manifest::Kernel;
using manifest::Type;

std::string layout(const Kernel& kernel) {
  std::string text = kernel.name + " " + kernel.symbol;
  for (const manifest::Param& param : kernel.params) {
    text += llvm::formatv(" ({0} {1} {2} {3} {4})", to_string(param.kind), param.type,
                          param.access ? to_string(*param.access) : "", param.offset, param.size);
  }
  return text;
}

std::string layout(const Type& type) {
  std::string text = llvm::formatv("{0} {1} {2}", type.name, type.size, type.alignment);
  for (const manifest::Field& field : type.fields) text += llvm::formatv(" ({0} {1})", field.name, field.offset);
  return text;
}

std::string layout(const Constant& constant) {
  return llvm::formatv("{0} {1} {2} {3}", constant.name, constant.symbol, constant.type, constant.size);
}

// Overloads share a name, and two exports of one instantiation share a symbol.
bool is_same(const Kernel& left, const Kernel& right) { return left.name == right.name && left.symbol == right.symbol; }
bool is_same(const auto& left, const auto& right) { return left.name == right.name; }

template <class T>
void merge(std::vector<T>& whole, const std::vector<T>& part) {
  for (const T& item : part) {
    const auto known = llvm::find_if(whole, [&](const T& other) { return is_same(item, other); });
    if (known == whole.end()) {
      whole.push_back(item);
    } else if (layout(*known) != layout(item)) {
      throw std::runtime_error("'" + item.name + "' is laid out differently in two of the module's source files " +
                               "or architectures, so one launcher cannot serve both");
    }
  }
}

llvm::StringRef unqualified(llvm::StringRef name) { return name.substr(name.find_last_of(':') + 1); }

template <class T>
std::string shortest_name(llvm::StringRef name, const std::vector<T>& all) {
  if (name.contains('<')) return "";
  const auto shares_it = [&](const T& other) {
    return other.name != name && unqualified(other.name) == unqualified(name);
  };
  if (llvm::none_of(all, shares_it)) return unqualified(name).str();
  llvm::SmallVector<llvm::StringRef> scopes;
  name.split(scopes, "::", -1, /*KeepEmpty=*/false);
  llvm::erase_if(scopes, [](llvm::StringRef scope) { return scope.starts_with("(anonymous"); });
  return llvm::join(scopes, "_");
}

}  // namespace

void merge_into(manifest::Manifest& whole, const manifest::Manifest& part) {
  merge(whole.kernels, part.kernels);
  merge(whole.types, part.types);
  merge(whole.constants, part.constants);
}

std::uint64_t interface_hash(const manifest::Manifest& manifest) {
  std::string text;
  for (const Kernel& kernel : manifest.kernels) text += layout(kernel) + "\n";
  for (const Type& type : manifest.types) text += layout(type) + "\n";
  for (const Constant& constant : manifest.constants) text += layout(constant) + "\n";
  return llvm::xxh3_64bits(text);
}

std::vector<std::string> declared_terms(const Kernel& kernel) {
  const auto shape = [](const manifest::Extents& extents) {
    return llvm::formatv("{0} x {1} x {2}", extents[0], extents[1], extents[2]).str();
  };
  std::vector<std::string> terms;
  if (kernel.contract.block) terms.push_back("blocks of " + shape(*kernel.contract.block) + " threads");
  if (kernel.launch_bounds)
    terms.push_back(llvm::formatv("at most {0} threads in a block", kernel.launch_bounds->max_threads));
  if (kernel.cluster) terms.push_back("clusters of " + shape(*kernel.cluster) + " blocks");
  if (kernel.cooperative) terms.emplace_back("a grid that fits on the device at once");
  llvm::append_range(terms, kernel.contract.expects);
  return terms;
}

std::string method_name(const Kernel& kernel, const manifest::Manifest& manifest) {
  return shortest_name(kernel.name, manifest.kernels);
}

std::string method_name(const Constant& constant, const manifest::Manifest& manifest) {
  const std::string name = shortest_name(constant.name, manifest.constants);
  return name.empty() ? name : "set_" + name;
}

}  // namespace oxide::cli
