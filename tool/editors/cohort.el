;;; cohort.el --- Use cohort-tidy's language server  -*- lexical-binding: t -*-

;;; Commentary:

;; lsp-mode runs the server beside clangd.  Eglot runs one server for a buffer:
;; M-x cohort-eglot makes that one Cohort's.

;;; Code:

(defvar cohort-command '("cohort-tidy" "--lsp")
  "The command that starts the server.")

(defvar eglot-server-programs)

(with-eval-after-load 'lsp-mode
  (lsp-register-client
   (make-lsp-client
    :server-id 'cohort
    :add-on? t
    :new-connection (lsp-stdio-connection (lambda () cohort-command))
    :activation-fn (lambda (file _mode) (string-match-p "\\.cuh?\\'" file)))))

(defun cohort-eglot ()
  "Start Eglot for this buffer with Cohort's server."
  (interactive)
  (require 'eglot)
  (let ((eglot-server-programs (list (cons major-mode cohort-command))))
    (call-interactively 'eglot)))

(provide 'cohort)

;;; cohort.el ends here
