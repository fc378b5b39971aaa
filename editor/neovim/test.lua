-- Runs in a headless Neovim that has opened a world with a typo: sees the diagnostic, takes the
-- quick fix, and sees the diagnostic go.

local function wait_for(what, condition)
  assert(vim.wait(30000, condition, 10), "gave up waiting for " .. what)
end

local function test()
  wait_for("a diagnostic", function()
    return #vim.diagnostic.get(0) > 0
  end)
  local shown = vim.diagnostic.get(0)[1]
  local underlined = vim.fn.getline(shown.lnum + 1):sub(shown.col + 1, shown.end_col)
  assert(shown.code == "misspelt-key" and underlined == "wind_sensitivty", vim.inspect(shown))

  vim.treesitter.get_parser(0):parse()
  local captures = vim.treesitter.get_captures_at_pos(0, shown.lnum, shown.col)
  assert(#captures > 0, "tree-sitter colours nothing at the key")

  vim.api.nvim_win_set_cursor(0, { shown.lnum + 1, shown.col })
  vim.lsp.buf.code_action({ apply = true })
  wait_for("the fix", function()
    return vim.api.nvim_get_current_line():find("wind_sensitivity: 2", 1, true) ~= nil
  end)
  wait_for("the diagnostic to clear", function()
    return #vim.diagnostic.get(0) == 0
  end)
end

local passed, failure = pcall(test)
if not passed then
  print(failure)
end
vim.cmd(passed and "quitall!" or "cquit")
