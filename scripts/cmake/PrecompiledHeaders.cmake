# Most of oxide's files are small, and would spend most of their time on the same headers.
if(CMAKE_CXX_COMPILER_LAUNCHER)
  set(by_default OFF)
else()
  set(by_default ON)
endif()
option(OXIDE_PRECOMPILE_HEADERS "Precompile common headers. A compiler cache must be set up for that" ${by_default})
if(NOT OXIDE_PRECOMPILE_HEADERS)
  return()
endif()

# The first target makes the header, and the others use it.
function(oxide_precompile)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "TARGETS;HEADERS")
  list(POP_FRONT arg_TARGETS maker)
  list(TRANSFORM arg_HEADERS REPLACE ".+" "<\\0>")
  target_precompile_headers(${maker} PRIVATE ${arg_HEADERS})
  # Otherwise a compiler cache would never see the same header twice.
  target_compile_options(${maker} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  foreach(target IN LISTS arg_TARGETS)
    target_precompile_headers(${target} REUSE_FROM ${maker})
  endforeach()
endfunction()

oxide_precompile(
  TARGETS oxide_attributes oxide_rules oxide_frontend
  HEADERS clang/AST/ASTContext.h clang/AST/Attr.h clang/AST/DeclTemplate.h clang/AST/ExprCXX.h clang/AST/StmtCXX.h
          clang/Basic/SourceManager.h llvm/Support/FormatVariadic.h)
oxide_precompile(
  TARGETS oxide_ir oxide_lowering oxide_prover
  HEADERS llvm/Analysis/LoopInfo.h llvm/Analysis/ValueTracking.h llvm/IR/Dominators.h llvm/IR/IRBuilder.h
          llvm/IR/IntrinsicInst.h llvm/IR/Module.h)
oxide_precompile(
  TARGETS oxide_cli
  HEADERS filesystem llvm/ADT/StringExtras.h llvm/Support/CommandLine.h llvm/Support/FormatVariadic.h)
oxide_precompile(
  TARGETS oxide_host
  HEADERS condition_variable deque functional future map memory mutex string thread unordered_map vector)
