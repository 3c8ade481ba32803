import { Args, type Grammar } from '../commands/args.ts';

export const GRAMMAR: Grammar = {
  none: `-p --print -c --continue --bare --brief --chrome --no-chrome --ide --verbose --fork-session --safe-mode
    --dangerously-skip-permissions --allow-dangerously-skip-permissions --disable-slash-commands --restricted
    --include-hook-events --include-partial-messages --no-session-persistence --strict-mcp-config
    --bg --background`,
  one: `--agent --agents --append-system-prompt --append-system-prompt-file --autocompact --debug-file --effort
    --fallback-model --input-format --json-schema --max-budget-usd --max-turns --model -n --name --output-format
    --permission-mode --permission-prompts --permission-prompt-tool --plugin-dir --plugin-url --session-id
    --managed-settings --setting-sources --settings --system-prompt --system-prompt-file --system-prompt-snapshot
    --remote-control-session-name-prefix`,
  optional: '-d --debug --from-pr --prompt-suggestions --remote-control -r --resume --teleport -w --worktree',
  many: '--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file --mcp-config --tools',
};

export const ALLOW_FLAGS = '--allowedTools --allowed-tools';
export const DENY_FLAGS = '--disallowedTools --disallowed-tools';
export const MODE_FLAGS = '--permission-mode --dangerously-skip-permissions';
export const HEADLESS = '-p --print';
/** With these it would hand its work to a daemon and exit. The run is its background, so they are left out. */
export const BACKGROUND = '--bg --background';
/** These choose an existing conversation. */
export const PICKS_CONVERSATION = '-c --continue -r --resume --from-pr --teleport';

export const parse = (args: readonly string[]): Args => new Args(args, GRAMMAR);
