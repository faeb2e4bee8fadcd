function! cwp#Program() abort
  return get(g:, 'cwp_program', 'cwp')
endfunction

function! cwp#ServerArguments() abort
  return ['lsp'] + (exists('g:cwp_budget') ? ['--budget', string(g:cwp_budget)] : [])
endfunction

" One step in after a line that ends by opening a bracket, and one out for a line that starts by closing one.
function! cwp#Indent(number) abort
  let above = prevnonblank(a:number - 1)
  let code = substitute(getline(above), '\v"[^"]*"|(#.*)', '\=empty(submatch(1)) ? "x" : ""', 'g')
  let steps = (code =~# '[[({]\s*$') - (getline(a:number) =~# '^\s*[])}]')
  return max([0, (above ? indent(above) : 0) + steps * shiftwidth()])
endfunction

" Unlike `:%!cwp fmt -`, this leaves the text alone if there is an error.
function! cwp#Format() abort
  let before = getline(1, '$')
  let after = systemlist(shellescape(cwp#Program()) . ' fmt -', before + [''])
  if v:shell_error
    echohl ErrorMsg
    echomsg 'Not formatted:' join(map(filter(after, 'index(before, v:val) < 0')[:1], 'trim(v:val)'))
    echohl None
  elseif after !=# before
    let view = winsaveview()
    call setline(1, empty(after) ? [''] : after)
    silent! call deletebufline('%', len(after) + 1, '$')
    call winrestview(view)
  endif
endfunction
