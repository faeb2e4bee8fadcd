;;; cwp-mode.el --- Major mode for CWP decision models  -*- lexical-binding: t -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "27.1"))

;;; Commentary:

;; Highlighting and indentation for .cwp files.  M-x eglot starts the language server.

;;; Code:

(defun cwp--words (words)
  "A regular expression whose one group is any of WORDS, a string of them."
  (regexp-opt (split-string words) 'symbols))

(defun cwp--opening (words)
  "Like `cwp--words', for WORDS that are keywords only where they open a statement."
  (concat "\\(?:^\\|[;{]\\)[ \t]*" (cwp--words words)))

(defun cwp--clause (statement words)
  "Like `cwp--words', for WORDS that are keywords only within a STATEMENT."
  (concat "\\_<" statement "\\_>[^;{\n]*?" (cwp--words words)))

(defconst cwp-font-lock-keywords
  `((,(cwp--opening "chance continuous decision decisions even include let settle stakes states title unit unknown unknowns utility variable weighting") 1 font-lock-type-face)
    (,(cwp--opening "after assume bet carnap expert independent observe prefer quantiles tradeoff uniform") 1 font-lock-keyword-face)
    (,(cwp--opening "ask audit bounds check choose explain infer mbr panel posterior rank recommend reconcile show sweep tornado value")
     1 font-lock-preprocessor-face)
    (,(cwp--words "and or xor not implies if then else in for given at by from to on step regardless") 1 font-lock-keyword-face)
    (,(cwp--words "true false") 1 font-lock-constant-face)
    (,(cwp--clause "\\(?:assume\\|infer\\)" "prefer uniform quantiles bet tradeoff") 1 font-lock-keyword-face)
    (,(cwp--clause "\\(?:check\\|reconcile\\)" "utility") 1 font-lock-keyword-face)
    (,(cwp--clause "\\(?:value\\|regardless\\)" "of") 1 font-lock-keyword-face)
    (,(cwp--clause "from" "as") 1 font-lock-keyword-face)
    (,(cwp--clause "from" "count") 1 font-lock-keyword-face)
    (,(cwp--clause "from" "ignore") 1 font-lock-keyword-face)
    (,(cwp--clause "uniform" "within") 1 font-lock-keyword-face)
    (,(cwp--clause "unknown" "near") 1 font-lock-keyword-face)
    (,(cwp--clause "carnap" "lambda") 1 font-lock-keyword-face)
    (,(cwp--clause "expert" "weight") 1 font-lock-keyword-face)
    (,(cwp--clause "weighting" "fit") 1 font-lock-keyword-face)
    (,(concat (cwp--words "E P U W abs all any bands exp index log max median min missing pick quantile sqrt sum") "[ \t]*(")
     1 font-lock-builtin-face)))

(defvar cwp-mode-syntax-table
  (let ((table (make-syntax-table)))
    (dolist (sign (string-to-list "+-*/^=<>|~@%&$\\≥≤≠¬∧∨−×±"))
      (modify-syntax-entry sign "." table))
    (modify-syntax-entry ?# "<" table)
    (modify-syntax-entry ?\n ">" table)
    table))

(defun cwp-indent-line ()
  "Indent one step from the line that opens the innermost bracket."
  (let* ((opener (nth 1 (save-excursion (syntax-ppss (line-beginning-position)))))
         (closes (save-excursion (back-to-indentation) (looking-at-p "\\s)")))
         (column (if opener (+ (save-excursion (goto-char opener) (current-indentation)) (if closes 0 4)) 0)))
    (if (<= (current-column) (current-indentation))
        (indent-line-to column)
      (save-excursion (indent-line-to column)))))

;;;###autoload
(define-derived-mode cwp-mode prog-mode "CWP"
  "Major mode for CWP decision models."
  (setq-local comment-start "# "
              indent-tabs-mode nil
              indent-line-function #'cwp-indent-line
              font-lock-defaults '(cwp-font-lock-keywords)))

;;;###autoload
(add-to-list 'auto-mode-alist '("\\.cwp\\'" . cwp-mode))

(defvar eglot-server-programs)
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '(cwp-mode "cwp" "lsp")))

(provide 'cwp-mode)
;;; cwp-mode.el ends here
