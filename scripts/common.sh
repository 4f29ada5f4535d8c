# shellcheck shell=bash
# What the scripts in this folder share. It leaves them in the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
build=$PWD/build
# What ccache needs in order to cache files that use a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros

say() {
  if [ -t 1 ]; then printf '\n\033[1m%s\033[0m\n' "$*"; else printf '\n%s\n' "$*"; fi
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# install_packages GROUP...: installs what is missing from those groups of packages.txt.
install_packages() {
  local group package missing=()
  for group in "$@"; do
    while read -r package; do
      [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
        missing+=("$package")
    done < <(sed -n "/^\[$group\]/,/^$/{/^[a-z]/p}" scripts/packages.txt)
  done
  [ ${#missing[@]} != 0 ] || return 0
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian. Install the like of these, then build with CMake: ${missing[*]}" >&2
    exit 2
  fi
  say "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Sets $cuda to a CUDA Toolkit of release 13 or later: the machine's, or else NVIDIA's packages in the build folder.
find_cuda() {
  local nvcc
  nvcc=$(realpath -m "$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)")
  for cuda in "${CUDA_PATH:-${nvcc%/bin/nvcc}}" "$build/cuda/nvidia/cu13"; do
    [[ ! $("$cuda/bin/ptxas" --version 2>/dev/null) =~ release\ (1[3-9]|[2-9][0-9]) ]] || return 0
  done
  install_packages cuda
  say "Installing NVIDIA's CUDA 13 compiler and headers in build/cuda"
  rm -rf "$build/cuda" "$build/cuda.partial"
  /usr/bin/python3 -m pip install --quiet --root-user-action=ignore --target "$build/cuda.partial" \
    --requirement scripts/cuda-packages.txt
  ln -s lib "$build/cuda.partial/nvidia/cu13/lib64"
  ln -s libcudart.so.13 "$build/cuda.partial/nvidia/cu13/lib/libcudart.so"
  mv "$build/cuda.partial" "$build/cuda"
}

# configure [CMAKE_OPTION...]: a build folder that is there keeps its generator and compiler.
configure() {
  local first_time=()
  find_cuda
  export CUDA_PATH=$cuda
  if [ ! -e "$build/CMakeCache.txt" ]; then
    first_time=(-G Ninja -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
      -DOXIDE_PRECOMPILE_HEADERS=ON -DCMAKE_{EXE,SHARED,MODULE}_LINKER_FLAGS=-fuse-ld=lld)
  fi
  cmake -S . -B "$build" --log-level=WARNING "-DCUDAToolkit_ROOT=$cuda" "${first_time[@]}" "$@"
}

build_targets() {
  cmake --build "$build" --parallel "$(nproc)" --target "$@"
}
