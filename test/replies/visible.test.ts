import { htmlToPlain } from '../../src/replies/visible.ts';

test.each([
  ['<p>One\n  two</p><p>Three<br>four<br><br>five', 'One two\nThree\nfour\n\nfive'],
  ['Ap<b>prov</b>ed &amp; <i>paid</i> &euro;5', 'Approved & paid €5'],
  ['<table><tr><td>Total<td>12<tr><td>Tax<td>2</table>', 'Total 12\nTax 2'],
  ['<table><tr><th>1</th><td><b>2</b></td><td>3</td></tr></table>', '1 2 3'],
  ['<a href="https://x.test/7?a&amp;b"><b>Order</b> 7</a>.', 'Order 7 (https://x.test/7?a&b).'],
  ['<a href="https://x.test/">x.test</a> <a href="mailto:a@x.test">a@x.test</a>', 'x.test a@x.test'],
  ['<a href="javascript:x()">a</a><a hidden href="https://x.test">b</a>', 'a'],
  ['<pre>a\n  b</pre>', 'a\n  b'],
  ['Yes<blockquote>Pay?<br>Now?</blockquote>', 'Yes\n\n> Pay?\n> Now?'],
  ['<head><title>x</title><body>a<!-- x --><script>x</script>\u200bb', 'ab'],
  ['<p hidden>x<p>a', 'a'],
  ['<div style="font-size:0">x<span style="font-size:12px">a</span></div>', 'a'],
  ['<div style="background:#000"><font color=white>a</font></div>', 'a'],
  ['<div style="background:url(a.png);color:#fff">a</div>', 'a'],
  ['<style>@media print { .a { display:none } }</style><p class=a>a</p>', 'a'],
])('%j shows %j', (html, text) => expect(htmlToPlain(html)).toBe(text));

test.each([
  'display: NONE !important',
  'dis/**/play:none',
  'visibility:hidden',
  'opacity:0',
  'font-size:1px',
  'font:0/0 a',
  'color:#FEFEFE',
  'color:transparent',
  'color:rgba(0,0,0,0)',
  'color:red;background-color:rgb(255, 0, 0)',
  'background:black',
  'max-height:0;overflow:hidden',
  'position:absolute;left:-9999px',
  'mso-hide:all',
  'text-decoration:line-through',
])('%j hides text, inline or by a class', (style) => {
  expect(htmlToPlain(`a<span style="${style}"><b>x</b></span>`)).toBe('a');
  expect(htmlToPlain(`<style>i, span.x { ${style} }</style>a<span class="y x">x</span>`)).toBe('a');
});

test('keeps text that is nested too deeply to follow', () => {
  expect(htmlToPlain(`${'<font>'.repeat(5000)}a`)).toBe('a');
});
