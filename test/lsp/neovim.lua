-- Run in Neovim on the sample project's blur.cu. Exits 0 if edits to the unsaved
-- buffer clear and raise its diagnostic.
local function shown()
  for _, diagnostic in ipairs(vim.diagnostic.get(0)) do
    if diagnostic.code == "cohort-divergent-sync" and diagnostic.lnum == 4 then
      return true
    end
  end
  return false
end

local function expect(wanted, step)
  if not vim.wait(300000, function() return shown() == wanted end, 20) then
    io.stderr:write("failed to " .. step .. " the diagnostic\n")
    vim.cmd("cquit")
  end
end

expect(true, "show")
vim.cmd("4s/threadIdx/blockIdx/")
expect(false, "clear")
vim.cmd("4s/blockIdx/threadIdx/")
expect(true, "raise")
vim.cmd("qall!")
