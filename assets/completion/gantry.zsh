#compdef gantry
# Tab completion for gantry. In ~/.zshrc, after compinit: eval "$(gantry completion zsh)"
_gantry() {
  local -a lines
  lines=(${(f)"$(gantry complete -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  if [[ $lines[1] == :files ]]; then
    compset -P '--*='
    _files
  else
    lines=("${(@)lines/$'\t'/:}")
    _describe gantry lines
  fi
}
# As a file named _gantry on $fpath, this text is itself the function's body.
if [[ $funcstack[1] == _gantry ]]; then _gantry "$@"; else compdef _gantry gantry; fi
