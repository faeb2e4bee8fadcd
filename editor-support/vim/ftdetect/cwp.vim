autocmd BufRead,BufNewFile *.cwp setfiletype cwp
