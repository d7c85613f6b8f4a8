local ducat, seen, publications = arg[1], {}, 0

vim.cmd.edit('src/Fees.java')
local publish = vim.lsp.handlers['textDocument/publishDiagnostics']
local client = vim.lsp.get_client_by_id(vim.lsp.start({
  name = 'ducat',
  cmd = {ducat, 'lsp'},
  cmd_cwd = '/',
  root_dir = vim.fn.getcwd(),
  flags = {debounce_text_changes = 0},
  handlers = {
    ['textDocument/publishDiagnostics'] = function(...)
      publish(...)
      publications = publications + 1
    end,
  },
}))

-- Does something, waits until the server has answered with so many diagnostics, and notes them.
local function note(name, count, act)
  local before = publications
  act()
  local function has_answered() return publications > before and #vim.diagnostic.get(0) == count end
  assert(vim.wait(120000, has_answered), name .. ': ' .. vim.inspect(vim.diagnostic.get(0)))
  seen[name] = vim.tbl_map(function(found)
    local steps = found.user_data.lsp.relatedInformation or {}
    return {
      line = found.lnum + 1,
      text = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1],
      message = found.message,
      steps = vim.tbl_map(function(step) return step.location.range.start.line + 1 end, steps),
    }
  end, vim.diagnostic.get(0))
end

local function ask(method, parameters)
  return assert(client:request_sync(method, parameters, 120000, 0)).result
end

local function go_to_gap()
  local gap = vim.diagnostic.get(0)[1]
  vim.api.nvim_win_set_cursor(0, {gap.lnum + 1, gap.col})
end

local function run_tests(...)
  assert(vim.system({ducat, 'run', '--classes', 'classes', '--', 'java', '-cp', 'classes', 'Day', ...}):wait().code == 0)
end

note('opened', 1, function() end)
go_to_gap()
seen.hover = ask('textDocument/hover', vim.lsp.util.make_position_params(0, 'utf-16')).contents.value
seen.lenses = vim.tbl_map(function(lens) return {lens.range.start.line + 1, lens.command.title} end,
  ask('textDocument/codeLens', {textDocument = vim.lsp.util.make_text_document_params()}))

note('moved', 1, function() vim.api.nvim_buf_set_lines(0, 0, 0, true, {'// Fees in cents.', ''}) end)
-- New settings make a new report, in which the saved file is no longer the one that was measured.
note('saved', 1, function()
  vim.cmd.write()
  vim.fn.writefile({''}, 'ducat.toml', 'a')
end)
local line = vim.fn.getline(11)
note('edited', 0, function() vim.fn.setline(11, 'cost += 1;') end)
note('restored', 1, function() vim.fn.setline(11, line) end)
note('moved back', 1, function() vim.api.nvim_buf_set_lines(0, 0, 2, true, {}) end)
vim.cmd.write()

note('covered', 0, function() run_tests('all') end)
note('uncovered', 1, function() run_tests() end)

go_to_gap()
local actions = ask('textDocument/codeAction', vim.lsp.util.make_range_params(0, 'utf-16'))
seen.actions = vim.tbl_map(function(action) return action.title end, actions)
note('accepted', 0, function() client:exec_cmd(actions[2].command) end)

client:stop()
assert(vim.wait(120000, function() return client:is_stopped() end))
vim.fn.writefile({vim.json.encode(seen)}, 'seen.json')
