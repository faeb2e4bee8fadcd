" Most keywords are names anywhere but at the start of a statement, or in their own place within one.
if exists('b:current_syntax')
  finish
endif
scriptencoding utf-8

let s:start = '%(%(^|[;{])\s*)@80<='
let s:claim = '%(%(^|[;{])\s*%(%(assume|infer)\s+)?)@80<='
let s:name = '%(\k|\.|"[^"]*"|\[[^]]*\])+\s+'

function! s:Word(group, before, words, after) abort
  " With the old engine, a look behind is tried only where the word itself has matched.
  execute 'syntax match' a:group '/\%#=1\v' . a:before . '<%(' . a:words . ')>' . a:after . '/'
endfunction

function! s:After(words) abort
  return '%(<' . a:words . ')@200<='
endfunction

call s:Word('cwpDeclaration', s:start, 'chance|continuous|decision|decisions|even|include|let|settle|stakes|states|title|unit|unknown|unknowns|utility|variable|weighting', '')
call s:Word('cwpStatement', s:start, 'after|assume|carnap|expert|independent|observe', '')
call s:Word('cwpStatement', s:claim, 'bet|prefer|quantiles|tradeoff|uniform', '')
call s:Word('cwpQuery', s:start, 'ask|audit|bounds|check|choose|explain|infer|mbr|panel|posterior|rank|recommend|reconcile|show|sweep|tornado|value', '')
call s:Word('cwpClause', s:After('uniform\s+' . s:name), 'within', '')
call s:Word('cwpClause', s:After('unknown\s+[^{;]*%(\k|[]%)])\s+'), 'near', '\ze\s+\S')
call s:Word('cwpClause', s:After('expert\s+' . s:name), 'weight', '')
call s:Word('cwpClause', s:After('weighting\s+' . s:name), 'fit', '')
call s:Word('cwpClause', s:After('carnap>[^{;]*'), 'lambda', '\ze\s*\=')
call s:Word('cwpClause', s:After('%(check|reconcile)\s+'), 'utility', '')
call s:Word('cwpClause', s:After('value\s+'), 'of', '')
call s:Word('cwpClause', s:After('from\s+"[^{;]*%("|\k)\s+'), 'as|count|ignore', '\ze\s+%("|\k)')
call s:Word('cwpClause', '', 'regardless\s+of', '')
call s:Word('cwpOption', s:After('stakes\s+'), 'loss|range', '')
call s:Word('cwpOption', s:After('settle\s+'), 'evenly|least_loss', '')
call s:Word('cwpOption', s:After('weighting\s+'), 'goldstein_einhorn|prelec|tversky_kahneman', '')
call s:Word('cwpOption', s:After('choose>[^;]*'), 'admissible|hurwicz|interval|maximal|maximax|maximin|regret', '')
call s:Word('cwpTerm', '', 'P|E|U|W', '\ze\s*\(')
call s:Word('cwpFunction', '', 'abs|all|any|bands|exp|index|log|max|median|min|missing|pick|quantile|sqrt|sum', '\ze\s*\(')

syntax keyword cwpBoolean true false
syntax keyword cwpLogic and or xor not implies in
syntax keyword cwpControl if then else for
syntax keyword cwpReserved given at by from to on step

syntax match cwpField /\v\.\K\k*/
syntax match cwpOperator /\v[-+*/^=<>!|~≥≤≠¬∧∨−×±]|\.\./
syntax match cwpConfidence /@/
syntax match cwpNumber /\v%(<\d[0-9_]*%(\.\d[0-9_]*)?|\.\d[0-9_]*)%([eE][-+]?\d[0-9_]*)?\%?/
syntax match cwpString /\v"[^"]*"?/
syntax match cwpComment /#.*/ contains=@Spell

" No statement starts inside brackets, however many lines they span.
syntax region cwpBrackets start=/[([]/ end=/[])]/ end=/\ze[{};]/ contains=cwpBrackets,@cwpExpression
syntax cluster cwpExpression contains=cwpTerm,cwpFunction,cwpBoolean,cwpLogic,cwpControl,cwpReserved,cwpField
syntax cluster cwpExpression add=cwpOperator,cwpNumber,cwpString,cwpComment
syntax sync minlines=100

highlight default link cwpDeclaration Type
highlight default link cwpStatement Statement
highlight default link cwpQuery PreProc
highlight default link cwpClause Keyword
highlight default link cwpReserved Keyword
highlight default link cwpOption Constant
highlight default link cwpTerm Function
highlight default link cwpFunction Function
highlight default link cwpBoolean Boolean
highlight default link cwpLogic Keyword
highlight default link cwpControl Conditional
highlight default link cwpOperator Operator
highlight default link cwpConfidence Special
highlight default link cwpNumber Number
highlight default link cwpString String
highlight default link cwpComment Comment

let b:current_syntax = 'cwp'
