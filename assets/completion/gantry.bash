# Tab completion for gantry. In ~/.bashrc: eval "$(gantry completion bash)"
_gantry() {
  local word words=() line
  # bash splits --profile=quick into three words, and replaces only the last.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do [[ $word == = ]] || words+=("$word"); done
  [[ ${COMP_WORDS[COMP_CWORD]} == = ]] && words+=("")

  COMPREPLY=()
  while IFS= read -r line; do
    [[ $line == :files ]] && return
    COMPREPLY+=("${line%%$'\t'*}")
  done < <(gantry complete -- "${words[@]}" 2>/dev/null)
  # The bash 3.2 of macOS has no compopt, so it offers files wherever nothing else fits.
  compopt +o default 2>/dev/null
  return 0
}
complete -o default -F _gantry gantry
