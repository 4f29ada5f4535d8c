// The few type traits that the library needs. <type_traits> alone would double the time to include it.
#pragma once

#include <oxide/device/markers.hpp>
#include <oxide/numeric.hpp>

namespace oxide::detail {

template <class T, class... Options>
concept OneOf = (__is_same(T, Options) || ...);

template <class T>
concept HalfFloat = OneOf<T, f16, bf16>;

template <class T>
concept Writable = !__is_const(T);

/// Keeps a parameter out of template argument deduction.
template <class T>
struct Identity {
  using Type = T;
};
template <class T>
using Exactly = typename Identity<T>::Type;

template <bool Condition, class Then, class Else>
struct Choice : Identity<Else> {};
template <class Then, class Else>
struct Choice<true, Then, Else> : Identity<Then> {};
template <bool Condition, class Then, class Else>
using Choose = typename Choice<Condition, Then, Else>::Type;

/// `To`, const if `From` is.
template <class From, class To>
using ConstLike = Choose<Writable<From>, To, const To>;

/// The unsigned integer that holds the bits of a `T` of up to eight bytes.
template <class T>
using BitsOf = Choose<sizeof(T) <= 2, Choose<sizeof(T) == 1, std::uint8_t, std::uint16_t>,
                      Choose<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;

template <class T, std::size_t Lanes>
using NativeVector __attribute__((ext_vector_type(Lanes))) = T;

constexpr bool is_power_of_two(std::size_t value) { return value != 0 && (value & (value - 1)) == 0; }

}  // namespace oxide::detail
