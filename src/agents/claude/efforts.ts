/** Lowest first. */
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];
