#include <clang/AST/Attr.h>
#include <llvm/Support/FormatVariadic.h>

#include "attributes/evaluation.hpp"
#include "attributes/marks.hpp"
#include "rules/rules.hpp"

namespace oxide::rules {
namespace {

using attributes::Mark;
using attributes::Written;
using Values = std::vector<std::uint32_t>;

constexpr std::int64_t kMaxBlockThreads = 1024;
constexpr std::int64_t kMaxBlockDepth = 64;
constexpr std::int64_t kMaxResidentBlocks = 32;
constexpr std::int64_t kMaxClusterBlocks = 16;

manifest::Extents extents_of(Values values) {
  values.resize(3, 1);
  return {values[0], values[1], values[2]};
}

std::int64_t volume(const manifest::Extents& extents) { return std::int64_t{extents[0]} * extents[1] * extents[2]; }

class ShapeReader {
 public:
  ShapeReader(const Unit& unit, Kernel& kernel, Diagnostics& found) : unit_(unit), kernel_(kernel), found_(found) {}

  void read() {
    manifest::Kernel& model = kernel_.model;
    if (kernel_.is_plain) return read_cuda_attributes();
    if (const auto block = values_of(Mark::Block, {kMaxBlockThreads, kMaxBlockThreads, kMaxBlockDepth})) {
      model.contract.block = extents_of(*block);
    }
    if (const auto cluster =
            values_of(Mark::ClusterLaunch, {kMaxClusterBlocks, kMaxClusterBlocks, kMaxClusterBlocks})) {
      model.cluster = extents_of(*cluster);
    }
    if (const auto bounds = values_of(Mark::LaunchBounds, {kMaxBlockThreads, kMaxResidentBlocks})) {
      model.launch_bounds = {bounds->front(), bounds->size() > 1 ? std::optional(bounds->back()) : std::nullopt};
    }
    model.cooperative = attributes::has(*kernel_.function, Mark::Cooperative);
    check_totals();
    check_grid_barriers();
  }

 private:
  void fail(Mark mark, clang::SourceLocation where, const std::string& fault) {
    found_.push_back(
        {Id::Attribute, kernel_.function, where, llvm::formatv("'{0}' {1}", attributes::info(mark).name, fault)});
  }

  void fail(Mark mark, const std::string& fault) {
    fail(mark, attributes::find(*kernel_.function, mark)->getLocation(), fault);
  }

  std::optional<Values> evaluate(Mark mark, const Written& written, llvm::ArrayRef<std::int64_t> limits) {
    if (written.args_size() == 0 || written.args_size() > limits.size()) return std::nullopt;
    Values values;
    for (clang::Expr* argument : written.args()) {
      const std::int64_t limit = limits[values.size()];
      const auto value = attributes::integer_argument(unit_.sema, *kernel_.function, *argument);
      if (!value || *value < 1 || *value > limit) {
        fail(mark, argument->getBeginLoc(),
             value ? llvm::formatv("takes a value from 1 to {0} here, not {1}", limit, *value).str()
                   : "takes integer constants");
        return std::nullopt;
      }
      values.push_back(*value);
    }
    return values;
  }

  std::optional<Values> values_of(Mark mark, llvm::ArrayRef<std::int64_t> limits) {
    const Written* first = attributes::find(*kernel_.function, mark);
    std::optional<Values> values = first ? evaluate(mark, *first, limits) : std::nullopt;
    if (!values) return std::nullopt;
    for (const clang::FunctionDecl* declaration : kernel_.function->redecls()) {
      for (const Written* other : declaration->specific_attrs<Written>()) {
        if (other == first || other->getAnnotation() != first->getAnnotation()) continue;
        const std::optional<Values> repeated = evaluate(mark, *other, limits);
        if (!repeated || extents_of(*repeated) == extents_of(*values)) continue;
        fail(mark, other->getLocation(), "is given twice, with different values");
        found_.back().notes.push_back({first->getLocation(), "the other is here"});
      }
    }
    return values;
  }

  std::uint32_t cuda_value(clang::Expr* argument) const {
    return argument ? attributes::integer_argument(unit_.sema, *kernel_.function, *argument).value_or(1) : 1;
  }

  /// Clang has checked these. A plain kernel may be launched cooperatively without saying so.
  void read_cuda_attributes() {
    manifest::Kernel& model = kernel_.model;
    if (const auto* bounds = kernel_.function->getAttr<clang::CUDALaunchBoundsAttr>()) {
      if (const std::uint32_t threads = cuda_value(bounds->getMaxThreads())) model.launch_bounds = {{threads}};
    }
    if (const auto* cluster = kernel_.function->getAttr<clang::CUDAClusterDimsAttr>()) {
      model.cluster = {cuda_value(cluster->getX()), cuda_value(cluster->getY()), cuda_value(cluster->getZ())};
    }
    model.cooperative = true;
  }

  void check_totals() {
    const manifest::Kernel& model = kernel_.model;
    const std::int64_t threads = model.contract.block ? volume(*model.contract.block) : 0;
    if (threads > kMaxBlockThreads) {
      fail(Mark::Block,
           llvm::formatv("asks for {0} threads, and a block holds at most {1}", threads, kMaxBlockThreads));
    } else if (model.launch_bounds && threads > model.launch_bounds->max_threads) {
      fail(Mark::Block, llvm::formatv("asks for {0} threads, and 'oxide::launch_bounds' allows {1}", threads,
                                      model.launch_bounds->max_threads));
    }
    if (model.cluster && volume(*model.cluster) > kMaxClusterBlocks) {
      fail(Mark::ClusterLaunch, llvm::formatv("asks for {0} blocks, and a cluster holds at most {1}",
                                              volume(*model.cluster), kMaxClusterBlocks));
    }
  }

  void check_grid_barriers() {
    if (kernel_.model.cooperative) return;
    for (const Reached& reached : kernel_.reach) {
      if (!is_in_oxide(*reached.code, "primitive") || reached.code->getNameAsString() != "grid_sync") continue;
      const clang::SourceLocation attribute = attributes::find(*kernel_.function, Mark::Kernel)->getLocation();
      found_.push_back({Id::Attribute,
                        kernel_.function,
                        reached.site,
                        "a grid barrier needs a cooperative launch, and kernel " + quoted(*kernel_.function) +
                            " is not marked 'oxide::cooperative'",
                        {{attribute, "mark it 'oxide::cooperative'", "oxide::cooperative, "}}});
    }
  }

  const Unit& unit_;
  Kernel& kernel_;
  Diagnostics& found_;
};

}  // namespace

void read_shape(const Unit& unit, Kernel& kernel, Diagnostics& found) { ShapeReader(unit, kernel, found).read(); }

}  // namespace oxide::rules
