#include "prover/arithmetic/simplex.hpp"

#include <llvm/ADT/STLExtras.h>

namespace oxide::prover {
namespace {

constexpr unsigned kMaxPivots = 400;

/// A non-negative slack, as a positive multiple of `constant + sum of coefficient * column`.
struct Row {
  struct Entry {
    unsigned column;
    Int coefficient;
  };

  unsigned slack = 0;
  Int constant = 0;
  /// Sorted by column.
  llvm::SmallVector<Entry, 6> entries;

  Int at(unsigned column) const {
    for (const Entry& entry : entries) {
      if (entry.column >= column) return entry.column == column ? entry.coefficient : 0;
    }
    return 0;
  }
};

/// `a * x + b * y`, unless it overflows.
bool combine(Int a, Int x, Int b, Int y, Int& result) {
  Int other = 0;
  return !__builtin_mul_overflow(a, x, &result) && !__builtin_mul_overflow(b, y, &other) &&
         !__builtin_add_overflow(result, other, &result);
}

void reduce(Row& row) {
  Int divisor = 0;
  for (const Row::Entry& entry : row.entries) {
    divisor = gcd(divisor, entry.coefficient);
    if (divisor == 1) return;
  }
  divisor = gcd(divisor, row.constant);
  if (divisor <= 1) return;
  row.constant /= divisor;
  for (Row::Entry& entry : row.entries) entry.coefficient /= divisor;
}

/// Columns below `free_columns` are the monomials, which have any sign; the others are slacks. A slack's scale does
/// not matter while it is basic, so rows need no denominator.
class Tableau {
 public:
  Tableau(const std::vector<Polynomial>& polynomials, std::uint64_t& work) : work_(work) {
    std::vector<Monomial> monomials;
    for (const Polynomial& polynomial : polynomials) {
      for (const Term& term : polynomial.variable_terms()) monomials.push_back(term.monomial);
    }
    llvm::sort(monomials, std::greater());
    monomials.erase(llvm::unique(monomials), monomials.end());
    free_columns_ = monomials.size();
    rows_.reserve(polynomials.size());
    for (const Polynomial& polynomial : polynomials) {
      Row& row = rows_.emplace_back(Row{static_cast<unsigned>(free_columns_ + rows_.size()), polynomial.constant()});
      for (const Term& term : polynomial.variable_terms()) {
        const unsigned column = llvm::lower_bound(monomials, term.monomial, std::greater()) - monomials.begin();
        row.entries.push_back({column, term.coefficient});
      }
    }
  }

  bool is_infeasible() {
    for (unsigned column = 0; column < free_columns_; ++column) eliminate(column);
    // Bland's rule, which cannot cycle.
    for (unsigned pivots = 0; pivots < kMaxPivots; ++pivots) {
      Row* violated = nullptr;
      for (Row& row : rows_) {
        if (row.constant >= 0) continue;
        if (llvm::none_of(row.entries, raises)) return true;
        if (!violated || row.slack < violated->slack) violated = &row;
      }
      if (!violated) return false;
      const unsigned column = llvm::find_if(violated->entries, raises)->column;
      Row entering = pivot(*violated, column);
      entering.slack = column;
      entering.constant = -entering.constant;
      std::erase_if(rows_, [](const Row& row) { return row.entries.empty() && row.constant >= 0; });
      llvm::erase_if(entering.entries, [&](const Row::Entry& entry) { return entry.column == column; });
      for (Row::Entry& entry : entering.entries) entry.coefficient = -entry.coefficient;
      rows_.push_back(std::move(entering));
    }
    return false;
  }

 private:
  static bool raises(const Row::Entry& entry) { return entry.coefficient > 0; }

  void eliminate(unsigned column) {
    const auto cost = [](const Row& row) { return std::pair(row.entries.size(), magnitude(row.constant)); };
    Row* simplest = nullptr;
    for (Row& row : rows_) {
      if (row.at(column) != 0 && (!simplest || cost(row) < cost(*simplest))) simplest = &row;
    }
    if (simplest) pivot(*simplest, column);
  }

  /// Empties `source`, takes `column` out of every other row, and gives `source` as an equation with zero.
  Row pivot(Row& source, unsigned column) {
    Row equation = std::exchange(source, Row{});
    const auto after =
        llvm::find_if(equation.entries, [&](const Row::Entry& entry) { return entry.column > equation.slack; });
    equation.entries.insert(after, {equation.slack, -1});
    const Int lead = equation.at(column);
    work_ += rows_.size();
    for (Row& row : rows_) {
      const Int own = row.at(column);
      // Leaving a row out only makes the system easier to satisfy.
      if (own != 0 && !add_multiple(row, magnitude(lead), equation, lead > 0 ? -own : own)) row = Row{};
    }
    return equation;
  }

  bool add_multiple(Row& row, Int scale, const Row& other, Int multiple) {
    Row sum{row.slack};
    if (!combine(scale, row.constant, multiple, other.constant, sum.constant)) return false;
    const auto* left = row.entries.begin();
    const auto* right = other.entries.begin();
    while (left != row.entries.end() || right != other.entries.end()) {
      const unsigned column =
          std::min(left != row.entries.end() ? left->column : ~0U, right != other.entries.end() ? right->column : ~0U);
      const Int x = left != row.entries.end() && left->column == column ? (left++)->coefficient : 0;
      const Int y = right != other.entries.end() && right->column == column ? (right++)->coefficient : 0;
      Int coefficient = 0;
      if (!combine(scale, x, multiple, y, coefficient)) return false;
      if (coefficient != 0) sum.entries.push_back({column, coefficient});
    }
    work_ += 4 + sum.entries.size();
    reduce(sum);
    row = std::move(sum);
    return true;
  }

  std::vector<Row> rows_;
  unsigned free_columns_ = 0;
  std::uint64_t& work_;
};

}  // namespace

bool is_infeasible(const std::vector<Polynomial>& non_negative, std::uint64_t& work) {
  return Tableau(non_negative, work).is_infeasible();
}

}  // namespace oxide::prover
