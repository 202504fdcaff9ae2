/** The last line of a request. In a reply, it shows where a quote without marks ends. */
export const REQUEST_END = 'This is the last line of the request.';
