#include "prover/model/launch.hpp"

#include "manifest/expression.hpp"

namespace oxide::prover {
namespace {

using manifest::Expression;

constexpr std::array<Int, 3> kMaxBlockSize{1024, 1024, 64};
constexpr std::array<Int, 3> kMaxGridSize{power_of_two(31) - 1, 65535, 65535};
constexpr Int kMaxClusterSize = 16;
constexpr Int kMaxSharedBytes = power_of_two(24) - 1;
/// No GPU or CPU has a larger address space, so no slice is larger either.
constexpr Int kAddressSpace = power_of_two(57);

std::string axis(const char* name, unsigned dimension) { return std::string(name) + "." + "xyz"[dimension]; }

class ConditionReader {
 public:
  ConditionReader(Terms& terms, llvm::function_ref<Polynomial(const std::string&)> named)
      : terms_(terms), named_(named) {}

  Formula truth(const Expression& expression) {
    using enum Expression::Kind;
    const auto side = [&](size_t i) { return number(expression.operands[i]); };
    switch (expression.kind) {
      case Not:
        return !truth(expression.operands[0]);
      case And:
        return truth(expression.operands[0]) && truth(expression.operands[1]);
      case Or:
        return truth(expression.operands[0]) || truth(expression.operands[1]);
      case Less:
        return less(side(0), side(1));
      case LessEqual:
        return at_most(side(0), side(1));
      case Greater:
        return less(side(1), side(0));
      case GreaterEqual:
        return at_most(side(1), side(0));
      case Equal:
        return equal(side(0), side(1));
      case NotEqual:
        return differ(side(0), side(1));
      default:
        return differ(number(expression), 0);
    }
  }

 private:
  Polynomial number(const Expression& expression) {
    using enum Expression::Kind;
    const auto side = [&](size_t i) { return number(expression.operands[i]); };
    switch (expression.kind) {
      case Number:
        return Int{expression.number};
      case Name:
        return named_(expression.name);
      case Negate:
        return -side(0);
      case Add:
        return side(0) + side(1);
      case Subtract:
        return side(0) - side(1);
      case Multiply:
        return side(0) * side(1);
      case Divide:
        return terms_.divide(side(0), side(1), Rounding::TowardsZero).first;
      case Remainder:
        return terms_.divide(side(0), side(1), Rounding::TowardsZero).second;
      default:
        return terms_.choice(truth(expression), 1, 0);
    }
  }

  Terms& terms_;
  llvm::function_ref<Polynomial(const std::string&)> named_;
};

}  // namespace

Launch::Launch(const Kernel& kernel, const Hypotheses& hypotheses, Terms& terms) : kernel_(kernel), terms_(terms) {
  const Task& task = kernel.task;
  for (unsigned d = 1; d < 3; ++d) {
    const auto spans = [&](const std::optional<manifest::Extents>& extents) { return extents && (*extents)[d] > 1; };
    if (kernel.read.block[d] || kernel.read.grid[d] || spans(task.kernel.contract.block) || spans(task.kernel.cluster))
      rank = d + 1;
  }
  // Older atoms are the last to be eliminated, which suits the arguments, and then the block before the thread.
  for (const manifest::Scalar& scalar : task.kernel.scalars) argument(scalar.offset, scalar.size);
  lay_out_block(hypotheses);
  lay_out_grid();
  shared_bytes = task.shared_bytes ? Polynomial(*task.shared_bytes) : input("shared_mem_bytes", {0, kMaxSharedBytes});
  for (unsigned d = 3; d-- > 0;) block_index[d] = index_below(AtomKind::BlockIndex, grid_size[d]);
  for (unsigned d = 3; d-- > 0;) thread_index[d] = index_below(AtomKind::ThreadIndex, block_size[d]);
}

Polynomial Launch::input(const std::string& name, Interval range) {
  if (range.low == range.high) return range.low;
  return Polynomial::of(terms_.add({.kind = AtomKind::Input, .range = range, .name = name}));
}

void Launch::lay_out_block(const Hypotheses& hypotheses) {
  const manifest::Kernel& declared = kernel_.task.kernel;
  if (const auto& block = declared.contract.block ? declared.contract.block : hypotheses.block) {
    std::ranges::copy(*block, block_size.begin());
    return;
  }
  const DimensionsRead& read = kernel_.read;
  const Int most =
      declared.launch_bounds ? std::min(declared.launch_bounds->max_threads, kMaxBlockThreads) : kMaxBlockThreads;
  const bool whole_warps = read.uses_warps && !kernel_.is_plain();
  const bool is_row = !read.block[1] && !read.block[2];
  block_size = {1, 1, 1};
  for (unsigned d = 0; d < 3; ++d) {
    if (d == 0 && whole_warps && is_row) {
      block_size[d] = input("(blockDim.x / 32)", {1, std::max<Int>(most / kWarpSize, 1)}) * kWarpSize;
    } else if (read.block[d] || (d == 0 && !kernel_.is_plain())) {
      block_size[d] = input(axis("blockDim", d), {1, std::min(most, kMaxBlockSize[d])});
      if (d > 0 && most > 1) terms_.define(block_size[d].atoms().front(), at_most(block_threads(), most));
    } else if (static_cast<int>(d) < rank) {
      shape_clauses.push_back({axis("blockDim", d) + " == 1", "the kernel never reads " + axis("threadIdx", d)});
    }
  }
  if (whole_warps) {
    shape_clauses.push_back({is_row ? "blockDim.x % 32 == 0" : "blockDim.x * blockDim.y * blockDim.z % 32 == 0",
                             "the kernel works in whole warps"});
  }
}

void Launch::lay_out_grid() {
  const Task& task = kernel_.task;
  for (unsigned d = 0; d < 3; ++d) {
    const Int cluster = task.kernel.cluster ? (*task.kernel.cluster)[d] : 1;
    const bool is_free =
        !task.grid && (kernel_.read.grid[d] ||
                       (d == 0 && (!kernel_.is_plain() || (kernel_.read.uses_clusters && !task.kernel.cluster))));
    grid_size[d] = task.grid ? (*task.grid)[d] : cluster;
    if (is_free) {
      constexpr Int kPlainThreads = power_of_two(31) - 1;
      const Int most = kernel_.is_plain() ? std::min(kMaxGridSize[d], kPlainThreads / terms_.range(block_size[d]).low)
                                          : kMaxGridSize[d];
      grid_size[d] = input(axis("gridDim", d), {cluster, most});
      if (kernel_.is_plain() && d == 0 && !block_size[d].as_constant()) {
        terms_.define(grid_size[d].atoms().front(), at_most(grid_size[d] * block_size[d], kPlainThreads));
      }
    } else if (static_cast<int>(d) < rank) {
      shape_clauses.push_back(
          {axis("gridDim", d) + " == " + to_string(cluster), "the kernel never reads " + axis("blockIdx", d)});
    }
    const bool is_chosen_at_launch = !task.kernel.cluster && kernel_.read.uses_clusters && grid_size[d] != 1;
    cluster_size[d] = is_chosen_at_launch ? input(axis("clusterDim", d), {1, kMaxClusterSize}) : cluster;
  }
}

Polynomial Launch::index_below(AtomKind kind, const Polynomial& extent) {
  if (extent == 1) return 0;
  const AtomId index = terms_.add({.kind = kind, .range = {0, terms_.range(extent).high - 1}});
  if (!extent.as_constant()) terms_.define(index, less(Polynomial::of(index), extent));
  return Polynomial::of(index);
}

bool Launch::has_whole_warps() const {
  const bool is_required = kernel_.read.uses_warps && !kernel_.is_plain() && !block_threads().as_constant();
  return is_required || block_threads().divide(kWarpSize).second.is_zero();
}

Polynomial Launch::flat_thread() const {
  return (thread_index[2] * block_size[1] + thread_index[1]) * block_size[0] + thread_index[0];
}

Polynomial Launch::cluster_rank() {
  Polynomial flat;
  for (unsigned d = 3; d-- > 0;) flat = flat * cluster_size[d] + terms_.remainder(block_index[d], cluster_size[d]);
  return flat;
}

Polynomial Launch::argument(std::uint32_t offset, std::uint32_t bytes) {
  if (const auto known = argument_values_.find({offset, bytes}); known != argument_values_.end()) return known->second;
  const manifest::Kernel& declared = kernel_.task.kernel;
  const auto scalar = llvm::find_if(
      declared.scalars, [&](const manifest::Scalar& at) { return at.offset == offset && at.size == bytes; });
  const bool is_named = scalar != declared.scalars.end();
  Interval range = Interval::of_type(8 * std::clamp(bytes, 1U, 8U), is_named && scalar->is_signed);
  for (const manifest::Region& region : declared.regions) {
    if (bytes == 8 && region.offset == offset && region.length_offset) range = {0, power_of_two(63) - 1};
    if (bytes == 8 && region.length_offset == offset) range = {0, kAddressSpace / std::max(region.element_size, 1U)};
  }
  const Polynomial value = input(is_named ? scalar->name : "", range);
  argument_places_[value.atoms().front()] = {offset, bytes};
  return argument_values_[{offset, bytes}] = value;
}

Polynomial Launch::address(ObjectId object, bool in_shared_window) {
  const auto [known, is_new] = addresses_.try_emplace({object, in_shared_window});
  if (!is_new) return known->second;
  const Object& described = kernel_.objects[object];
  if (described.region && described.region->length_offset) {
    known->second = argument(described.region->offset, 8);
    const Int alignment = described.alignment;
    const Polynomial elements = input("", {0, power_of_two(63) / alignment});
    terms_.define(known->second.atoms().front(), equal(known->second, elements * alignment));
    return known->second;
  }
  const Int space = in_shared_window ? kMaxSharedBytes : kAddressSpace;
  // A shared or local object may lie elsewhere in each block or thread, as an atom with no origin may.
  const AtomId base = terms_.add({.kind = described.is_global() ? AtomKind::Input : AtomKind::Opaque,
                                  .range = {0, space / Int{described.alignment}}});
  return known->second = Polynomial::of(base) * Int{described.alignment};
}

std::optional<ObjectId> Launch::object_at(const Term& term, bool in_shared_window) const {
  for (const auto& [key, address] : addresses_) {
    if (address.terms().front() == term && key.second == in_shared_window) return key.first;
  }
  const auto place = argument_places_.find(term.monomial.newest());
  if (place == argument_places_.end() || !term.monomial.is_linear() || term.coefficient != 1 ||
      place->second.second != 8)
    return std::nullopt;
  const ObjectId region = kernel_.objects.region_at(place->second.first);
  return region == Objects::kUnknown ? std::nullopt : std::optional(region);
}

std::optional<Polynomial> Launch::size(ObjectId object) {
  const Object& described = kernel_.objects[object];
  if (described.size) return Int{*described.size};
  if (described.region && described.region->length_offset)
    return argument(*described.region->length_offset, 8) * Int{described.element_size};
  if (described.kind == Object::Kind::DynamicShared && kernel_.knows_shared_bytes()) return shared_bytes;
  return std::nullopt;
}

Polynomial Launch::named(const std::string& name) {
  if (name == "shared_mem_bytes") return shared_bytes;
  for (unsigned d = 0; d < 3; ++d) {
    if (name == axis("blockDim", d)) return block_size[d];
    if (name == axis("gridDim", d)) return grid_size[d];
    if (name == axis("clusterDim", d) && (kernel_.read.uses_clusters || kernel_.task.kernel.cluster))
      return cluster_size[d];
  }
  for (const manifest::Scalar& scalar : kernel_.task.kernel.scalars) {
    if (scalar.name == name) return argument(scalar.offset, scalar.size);
  }
  return input(name, {});
}

Formula Launch::parse(const std::string& condition) {
  const auto by_name = [&](const std::string& name) { return named(name); };
  return ConditionReader(terms_, by_name).truth(manifest::parse_expression(condition));
}

unsigned Launch::listed_threads() const {
  const bool is_row = block_size[1] == 1 && block_size[2] == 1;
  return is_row || block_threads().as_constant() ? terms_.range(block_threads()).high : 0;
}

std::optional<Int> Launch::in_thread(AtomId atom, unsigned flat) const {
  if (terms_[atom].kind != AtomKind::ThreadIndex) return std::nullopt;
  for (const Polynomial& index : thread_index) {
    const unsigned extent = index.is_zero() ? 1 : terms_[index.terms().front().monomial.newest()].range.high + 1;
    if (index.contains(atom)) return flat % extent;
    flat /= extent;
  }
  return std::nullopt;
}

}  // namespace oxide::prover
