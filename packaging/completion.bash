# shellcheck shell=bash
# Completion for sjpd, sjpctl and sjpsim. The words come from --help, so they are never out of date.

_sjp_commands() { "$1" --help 2>/dev/null | sed -nE '/^Examples/,$d; s/^  ([a-z]+)  .*/\1/p'; }

_sjp() {
  local program=$1 word=$2 before=$3 commands earlier choices command=()
  commands=$(_sjp_commands "$program")
  for earlier in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if ((${#command[@]} == 0)) && grep -qxF -- "$earlier" <<<"$commands"; then command=("$earlier"); fi
  done
  case $before:$word in
    mode:* | --mode:*) choices='observe advise enforce' ;;
    *:-*) choices=$("$program" "${command[@]}" --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '--[a-z0-9-]+') ;;
    release:*) choices=$("$program" pins --parsable2 2>/dev/null | sed '1d; s/|.*//') ;;
    explain:* | log:*) choices=$(timeout 2 squeue --me -ho %A 2>/dev/null) ;;
    --json:* | --parsable2:* | --demo:* | [!-]*) ((${#command[@]})) || choices=$commands ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}

complete -o default -F _sjp sjpd sjpctl sjpsim
