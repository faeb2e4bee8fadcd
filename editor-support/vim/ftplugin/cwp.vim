if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1

setlocal comments=:# commentstring=#\ %s formatoptions-=t expandtab shiftwidth=4 softtabstop=4
" By default Vim takes the multiplication sign for a letter, with the rest of the top of Latin-1.
setlocal iskeyword=@,48-57,_,192-214,216-246,248-255
command! -buffer -bar CwpFormat call cwp#Format()

let b:undo_ftplugin = 'setlocal comments< commentstring< formatoptions< expandtab< shiftwidth< softtabstop< iskeyword<'
let b:undo_ftplugin .= ' | delcommand CwpFormat'

if has('nvim-0.7') && get(g:, 'cwp_lsp', 1)
  lua require('cwp').attach()
endif
