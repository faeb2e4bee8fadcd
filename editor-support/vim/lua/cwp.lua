-- Starts `cwp lsp` for a buffer, in Neovim 0.7 or later.

local M = {}

local clients = {}

local function root_of(buffer)
  local folder = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":p:h")
  local git = vim.fn.finddir(".git", vim.fn.escape(folder, " ,") .. ";")
  return git == "" and folder or vim.fn.fnamemodify(git, ":p:h:h")
end

-- Each query's answer beside it: as an inlay hint from 0.10 on, and as a code lens before.
local function show_answers(_, buffer)
  if vim.fn.has("nvim-0.10") == 1 then
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    return
  end
  local function refresh()
    vim.api.nvim_buf_call(buffer, vim.lsp.codelens.refresh)
  end
  local group = vim.api.nvim_create_augroup("cwp_answers_" .. buffer, { clear = true })
  local events = { "BufEnter", "TextChanged", "InsertLeave" }
  vim.api.nvim_create_autocmd(events, { group = group, buffer = buffer, callback = refresh })
  refresh()
end

-- What later versions do in `vim.lsp.start`, and on attaching.
local function start_in_old_neovim(config)
  local id = clients[config.root_dir]
  if not (id and vim.lsp.get_client_by_id(id)) then
    id = vim.lsp.start_client(config)
    clients[config.root_dir] = id
  end
  if id then
    vim.lsp.buf_attach_client(0, id)
    vim.bo.omnifunc = "v:lua.vim.lsp.omnifunc"
    vim.bo.tagfunc = "v:lua.vim.lsp.tagfunc"
  end
end

function M.attach()
  local buffer, program = vim.api.nvim_get_current_buf(), vim.fn["cwp#Program"]()
  -- A hover's own window has this file type too, and a buffer without a name has no URI.
  if vim.bo.buftype ~= "" or vim.api.nvim_buf_get_name(buffer) == "" then
    return
  end
  if vim.fn.executable(program) == 0 then
    vim.notify_once(("Can't find %s: install cwplang, or set g:cwp_program"):format(program), vim.log.levels.WARN)
    return
  end
  local config = {
    name = "cwp",
    cmd = vim.list_extend({ program }, vim.fn["cwp#ServerArguments"]()),
    root_dir = root_of(buffer),
    on_attach = show_answers,
  }
  local start = vim.lsp.start or start_in_old_neovim
  start(config)
end

return M
