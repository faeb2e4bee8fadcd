" Vim has no language client of its own. This gives the server to ALE; Neovim starts it without help.
if has('nvim-0.7') && get(g:, 'cwp_lsp', 1)
  finish
endif

function! s:Root(buffer) abort
  let git = ale#path#FindNearestDirectory(a:buffer, '.git')
  return empty(git) ? fnamemodify(bufname(a:buffer), ':p:h') : fnamemodify(git, ':h:h')
endfunction

call ale#linter#Define('cwp', {
      \ 'name': 'cwp',
      \ 'lsp': 'stdio',
      \ 'executable': {-> cwp#Program()},
      \ 'command': {-> '%e ' . join(map(cwp#ServerArguments(), 'ale#Escape(v:val)'))},
      \ 'project_root': function('s:Root'),
      \ })
