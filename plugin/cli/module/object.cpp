#include "cli/module/object.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include <oxide/host/module_image.hpp>

#include "cli/module/device_functions.hpp"
#include "cli/module/names.hpp"
#include "lowering/cpu/retarget.hpp"
#include "manifest/json.hpp"

namespace oxide::cli {
namespace {

/// Lays out the structs of module_image.hpp, member by member.
class ImageBuilder {
 public:
  explicit ImageBuilder(const ObjectSettings& settings) : settings_(settings) {}

  void add_gpu_code(const DeviceCode& code) {
    llvm::StringRef suffix = llvm::StringRef(code.target.architecture).drop_until(llvm::isDigit);
    std::uint32_t architecture = 0;
    suffix.consumeInteger(10, architecture);
    const Bytes manifest = embed(manifest::to_json(code.compilation.manifest));
    const char letter = suffix.empty() ? '\0' : suffix.front();
    add_image(CodeImage::Cubin, code.unit, architecture, letter, embed(read_file(code.cubin)), manifest);
    add_image(CodeImage::Ptx, code.unit, architecture, letter, embed(read_file(code.compilation.output)), manifest);
  }

  void add_cpu_code(const DeviceCode& code) {
    const std::string symbol = image_symbol(settings_.module_name) + ".cpu" + std::to_string(code.unit);
    auto device = read_bitcode(code.compilation.output, context_);
    lowering::cpu::retarget(*device, {.image_symbol = symbol,
                                      .manifest = manifest::to_json(code.compilation.manifest),
                                      .sanitize = settings_.sanitize,
                                      .debug = settings_.debug});
    if (llvm::Linker::linkModules(module_, std::move(device))) throw std::runtime_error("cannot link the CPU code");
    llvm::GlobalVariable* table = module_.getNamedGlobal(symbol);
    table->setLinkage(llvm::GlobalValue::InternalLinkage);
    // The table holds its own manifest.
    const Bytes no_manifest{llvm::ConstantPointerNull::get(table->getType()), 0};
    add_image(CodeImage::Cpu, code.unit, 0, '\0', {table, 0}, no_manifest);
  }

  std::string finish() {
    llvm::GlobalVariable* image = define(llvm::ConstantStruct::getAnon(
        {u32(kModuleImageVersion), u32(images_.size()), define(llvm::ConstantStruct::getAnon(context_, images_)),
         embed(settings_.module_name).address, u64(settings_.interface_hash)}));
    image->setName(image_symbol(settings_.module_name));
    image->setLinkage(llvm::GlobalValue::ExternalLinkage);

    llvm::SmallString<0> object;
    llvm::raw_svector_ostream out(object);
    lowering::cpu::write_object(module_, settings_.debug, out);
    return std::string(object);
  }

 private:
  struct Bytes {
    llvm::Constant* address;
    std::uint64_t size;
  };

  llvm::Constant* u32(std::uint32_t value) { return llvm::ConstantInt::get(llvm::Type::getInt32Ty(context_), value); }
  llvm::Constant* u64(std::uint64_t value) { return llvm::ConstantInt::get(llvm::Type::getInt64Ty(context_), value); }

  llvm::GlobalVariable* define(llvm::Constant* value) {
    auto* variable =
        new llvm::GlobalVariable(module_, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value);
    variable->setAlignment(llvm::Align(8));
    return variable;
  }

  /// A NUL follows the bytes.
  Bytes embed(llvm::StringRef bytes) {
    return {define(llvm::ConstantDataArray::getString(context_, bytes)), bytes.size()};
  }

  void add_image(CodeImage::Kind kind, std::uint32_t unit, std::uint32_t architecture, char suffix, Bytes code,
                 Bytes manifest) {
    images_.push_back(llvm::ConstantStruct::getAnon({u32(kind), u32(unit), u32(architecture), u32(suffix), code.address,
                                                     u64(code.size), manifest.address, u64(manifest.size)}));
  }

  const ObjectSettings& settings_;
  llvm::LLVMContext context_;
  llvm::Module module_{settings_.module_name, context_};
  std::vector<llvm::Constant*> images_;
};

}  // namespace

std::string generate_object(const std::vector<DeviceCode>& codes, const ObjectSettings& settings) {
  ImageBuilder builder(settings);
  for (const DeviceCode& code : codes) {
    if (code.target.is_cpu) {
      builder.add_cpu_code(code);
    } else {
      builder.add_gpu_code(code);
    }
  }
  return builder.finish();
}

}  // namespace oxide::cli
