//! The page's style sheet. It follows the stepper's, which names the colours.

pub const STYLE: &str = "
body { max-width: 68rem; margin: 2rem auto; }
h2 { margin-top: 2.5rem; }
summary { cursor: pointer; overflow-wrap: anywhere; }
.wide { overflow-x: auto; }
table { border-spacing: 3px; }
th { font-weight: 500; font-size: .85rem; padding: 0 .4rem; }
td { text-align: center; padding: .25rem .5rem; border-radius: 4px; white-space: nowrap; }
.tile { background: hsl(calc(52 - 7 * var(--level)) 85% calc(93% - 2.6% * var(--level))); color: #111; }
.open { font-size: .85rem; outline: 1px dashed var(--soft); outline-offset: -1px; }
.list { border-collapse: collapse; }
.list th, .list td { text-align: left; white-space: normal; vertical-align: top; padding: .2rem .8rem .2rem 0; }
#heat-map a { color: inherit; text-decoration: none; display: block; }
#runs tr:target { outline: 2px solid var(--soft); }
.figures td + td { white-space: nowrap; min-width: 0; }
.figures td:first-child { min-width: 12rem; }
.figures td { border-top: 1px solid var(--faint); border-radius: 0; }
#answers td, #runs td { border-top: 1px solid var(--faint); border-radius: 0; min-width: 7rem; }
.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); gap: 1rem; margin: 1.5rem 0; }
.card { border: 1px solid var(--faint); border-radius: 8px; padding: 0 1rem; }
.card h2 { margin: 1rem 0 0; font-size: 1rem; color: var(--soft); }
.answer { font-size: 1.4rem; font-weight: 600; line-height: 1.25; margin: .3rem 0; }
.source { font-size: .85rem; color: var(--soft); }
.warning { border-left: 4px solid #d64565; padding-left: 1rem; overflow-wrap: anywhere; }
code span { display: inline-block; overflow-wrap: anywhere; }
p { max-width: 50rem; }
svg { max-width: 100%; height: auto; }
svg [fill='#000000'] { fill: var(--ink); }
svg [stroke='#000000'] { stroke: var(--ink); }
svg [fill='#FFFFFF'] { fill: var(--paper); }
.steps { position: relative; padding: .5rem 0; }
.steps input { position: absolute; top: 0; opacity: 0; }
input:focus-visible + .step { outline: 2px solid var(--faint); }
";
