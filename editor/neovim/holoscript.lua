-- HoloScript for Neovim 0.11 and later. It needs no plugin.

vim.filetype.add({ extension = { holo = "holoscript" } })

vim.lsp.config("holoscript", {
  cmd = { "holoscript", "lsp" },
  filetypes = { "holoscript" },
  root_dir = function(buffer, start)
    local name = vim.api.nvim_buf_get_name(buffer)
    start(name ~= "" and (vim.fs.root(name, ".git") or vim.fs.dirname(name)) or nil)
  end,
})
vim.lsp.enable("holoscript")

vim.api.nvim_create_autocmd("FileType", {
  pattern = "holoscript",
  callback = function(event)
    local options = vim.bo[event.buf]
    options.commentstring = "// %s"
    options.expandtab = true
    options.shiftwidth = 2
    -- Without the tree-sitter parser, the server still colours names.
    if vim.treesitter.language.add("holoscript") then
      vim.treesitter.start(event.buf)
    end
  end,
})
