-- Starts cohort-tidy's language server for CUDA buffers, beside any other.
-- Neovim 0.7 or later: copy this file into ~/.config/nvim/plugin/.
local client

vim.api.nvim_create_autocmd("FileType", {
  group = vim.api.nvim_create_augroup("cohort", {}),
  pattern = "cuda",
  callback = function(event)
    local config = {
      name = "cohort",
      cmd = vim.g.cohort_command or { "cohort-tidy", "--lsp" },
    }
    if vim.lsp.start then
      vim.lsp.start(config)
      return
    end
    if not (client and vim.lsp.get_client_by_id(client)) then
      client = vim.lsp.start_client(config)
    end
    if client then
      vim.lsp.buf_attach_client(event.buf, client)
    end
  end,
})
