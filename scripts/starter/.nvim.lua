vim.lsp.config("oxide", {
  cmd = { "@PREFIX@/bin/oxide", "lsp" },
  filetypes = { "cuda", "cpp" },
  root_markers = { "CMakeLists.txt" },
})
vim.lsp.enable("oxide")
