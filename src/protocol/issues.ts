import * as v from 'valibot';
import { clip } from './text.ts';

/** The first thing wrong with an input, with the field that it is in. */
export function describeIssue([issue]: readonly [v.BaseIssue<unknown>, ...v.BaseIssue<unknown>[]]): string {
  const path = v.getDotPath(issue);
  return clip(path ? `${path}: ${issue.message}` : issue.message, 300);
}
