/** A filter that gives a file back as it was. */
export const ROT13 = `git config filter.rot.clean 'tr A-Za-z N-ZA-Mn-za-m'; git config filter.rot.smudge 'tr A-Za-z N-ZA-Mn-za-m'`;

/** One that does not, as nbstripout drops a notebook's output. */
export const STRIPPING = `git config filter.strip.clean 'sed /^output/d'; git config filter.strip.smudge cat`;
export const NOTEBOOK = 'code\noutput of the night\n';

/** Commits a file under the filter that `setUp` configures. */
export function underFilter(setUp, file) {
  const [, filter] = /filter\.(\w+)/.exec(setUp);
  return `${setUp}; echo '${file}* filter=${filter}' >.gitattributes; echo first >${file}; git add .; git commit -qm filtered`;
}
