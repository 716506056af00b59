// Code generated from ts/overlay/main.ts by `make generate`. DO NOT EDIT.
"use strict";(()=>{var ge=rote,{kit:r}=rote,Be=[];function y(e,t){let o=n=>{n.isTrusted&&w(()=>t(n))};Be.push([e,o]),addEventListener(e,o,!0)}var jt=new MutationObserver(be);function be(){for(let[e,t]of Be)addEventListener(
e,t,!0);jt.observe(document,{childList:!0})}function w(e){r.forget();try{return e()}finally{r.forget()}}function b(e,t=0){scheduler.postTask(()=>w(e),{delay:t,priority:"user-blocking"})}function Q(e){
e.preventDefault(),e.stopImmediatePropagation()}function A(e){let[t]=e.composedPath();return t instanceof Element?r.elementAt(e.clientX,e.clientY,t):null}var We=(e,t)=>Math.hypot(t.x-e.x,t.y-e.y);function ee(e){
return r.rote$closest(e,t=>["absolute","fixed"].includes(getComputedStyle(t).position))}var Yt=24;function $e(e,t){if(!r.isVisible(t)||r.rote$contains(e,t))return!1;let[o,n]=[e.rote$getBoundingClientRect(),
t.rote$getBoundingClientRect()];return Math.max(o.left-n.right,n.left-o.right,o.top-n.bottom,n.top-o.bottom)<=Yt}function T(e){let t=o=>o instanceof HTMLLabelElement&&o.control!==null;return r.rote$closest(
e,o=>r.isControl(o)||t(o)||o.rote$hasAttribute("aria-haspopup"))??r.rote$closest(e,r.looksClickable)}var Ve=`
:host { all: initial !important; display: contents !important; }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
.layer { all: initial; position: fixed; inset: 0; pointer-events: none; }
.layer, :root {
  direction: ltr; color-scheme: light dark;
  font: 13px/20px system-ui, sans-serif; color: light-dark(#1b1f27, #eef0f4);
  --paper: light-dark(#fff, #23262e); --line: light-dark(#d5d9e0, #454a57); --soft: light-dark(#5b6372, #aab1bf);
  --accent: light-dark(#2456d6, #8fb0ff); --on-accent: light-dark(#fff, #10182b);
}
.panel {
  position: absolute; left: 50%; translate: -50%; width: max-content; max-width: calc(100% - 16px);
  background: var(--paper); border: 1px solid var(--line); border-radius: 12px; pointer-events: auto;
  box-shadow: 0 6px 24px #0003, 0 1px 3px #0002;
}
.bar { bottom: 16px; display: flex; flex-wrap: wrap; align-items: center; gap: 4px; padding: 6px 6px 6px 14px; user-select: none; }
.bar.high { bottom: auto; top: 16px; }
.hint { top: 16px; padding: 8px 14px; pointer-events: none; }
/* Wide enough for any of its texts, so that the buttons stay under the pointer. */
.status { display: flex; align-items: center; gap: 8px; width: 256px; white-space: nowrap; }
.dot { width: 9px; height: 9px; border-radius: 50%; background: #e5383b; }
.title { font-weight: 600; }
.soft { color: var(--soft); }
.count { font-variant-numeric: tabular-nums; }
button {
  font: inherit; font-weight: 500; color: inherit; background: none; border: 0; border-radius: 7px; padding: 5px 11px;
  cursor: pointer;
}
button:hover { background: light-dark(#0000000f, #ffffff1a); }
button:disabled { opacity: 0.4; cursor: default; background: none; }
button[aria-pressed="true"] { color: var(--accent); box-shadow: inset 0 0 0 1.5px var(--accent); }
button.main { background: var(--accent); color: var(--on-accent); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
.card {
  top: 16px; left: auto; right: 16px; translate: none; box-sizing: content-box; width: 340px; user-select: none;
  max-width: calc(100% - 34px); max-height: calc(100% - 34px);
}
.card.low { top: auto; bottom: 16px; }
body { margin: 0; background: var(--paper); }
.question { padding: 8px 14px 14px; display: grid; gap: 10px; }
.head { display: flex; align-items: center; justify-content: space-between; margin: 0 -6px -6px 0; }
.message { font-size: 14px; white-space: pre-wrap; overflow-wrap: anywhere; max-height: 240px; overflow: auto; }
.answers { display: flex; justify-content: end; gap: 6px; }
input { font: inherit; color: inherit; background: none; border: 1px solid var(--line); border-radius: 7px; padding: 6px 9px; }
.outline {
  position: absolute; border: 2px solid #2f6bff; border-radius: 4px; background: #2f6bff1f; box-shadow: 0 0 0 1px #fff;
}
`;var zt=250,Gt=`pointerdown pointerup pointermove pointerover pointerout mousedown mouseup mousemove mouseover mouseout
  click auxclick dblclick contextmenu touchstart touchend keydown keypress keyup beforeinput input paste copy cut focus
  focusin blur focusout compositionstart compositionupdate compositionend`.split(/\s+/);function u(e,t,...o){let n=document.createElement(e);return n.className=t,n.append(...o),n}var Xe=new WeakMap;function Ut(e,t){
Xe.set(e,t)}function oe(e,t,o=""){let n=u("button",o,e);return Ut(n,({type:i})=>i==="click"&&!n.disabled&&t()),n}function he(e,t){let o=new t.CSSStyleSheet;o.replaceSync(Ve),e.adoptedStyleSheets=[o]}var v,
te=!1;function qt(){let e=document.createElement(`rote-overlay-${Math.random().toString(36).slice(2)}`),t=e.attachShadow({mode:"closed"});he(t,window);let o=u("div","layer");return o.popover="manual",
t.append(o),r.ownHosts.add(e),{host:e,root:t,layer:o}}function je(){if(!v?.layer.childElementCount){v?.host.remove(),te=!1;return}let{host:e,layer:t}=v,n=r.rote$closest(r.focused(),i=>i.rote$matches("\
dialog:modal"))??[...document.rote$querySelectorAll("dialog:modal")].at(-1)??document.documentElement;n&&e.rote$parentNode!==n&&n.append(e),e.rote$isConnected&&!t.rote$matches(":popover-open")&&t.showPopover(),
b(je,zt)}function C(e){v?.host.ownerDocument!==document&&([v,te]=[qt(),!1]),e.rote$parentNode!==v.layer&&v.layer.append(e),te||(te=!0,je())}function Ye(){for(let e of Gt)y(e,t=>{if(!v||!t.composedPath().
includes(v.host))return;t.stopImmediatePropagation();let n=t instanceof MouseEvent&&(t.type!=="click"||t.detail>0)?v.root.elementFromPoint(t.clientX,t.clientY):v.root.activeElement;e==="mousedown"&&n?.rote$closest(
".bar")&&t.preventDefault(),n&&Xe.get(n)?.(t)})}var ze="Rote is waiting for you",Jt=1e4;function ye(e,t,o=""){let n=u("button",o,e);return n.addEventListener("click",({isTrusted:i,detail:s})=>i&&s<2&&t()),n}function Zt(e,t,o){let n=u("input","");return Object.
assign(n,{value:t,ariaLabel:e,autocomplete:"off",spellcheck:!1,maxLength:Jt}),n.addEventListener("keydown",i=>{i.isTrusted&&i.key==="Enter"&&!i.isComposing&&!i.repeat&&o()}),n}function Ge(e,t,o){let n=l=>o(
{proceed:l,value:i?.value.toWellFormed()??""}),i,s=Object.assign(u("iframe","panel card"),{title:ze}),a=r.focused();return s.addEventListener("load",()=>{let l=s.contentDocument?.defaultView;if(!l)return;
t&&(i=Zt(e,i?.value??"",()=>n(!0)));let f=ye("\u2195",()=>s.classList.toggle("low"),"soft");f.title=f.ariaLabel="Move the card";let h=[ye("Stop the run",()=>n(!1)),ye("Continue",()=>n(!0),"main")],k=u(
"div","question",u("div","head",u("span","title soft",ze),f),u("div","message",e),i??"",u("div","answers",...h)),_e=()=>s.style.setProperty("height",`${k.offsetHeight}px`);he(l.document,l),l.document.
body.append(k),new l.ResizeObserver(_e).observe(k),_e()}),C(s),(!a||a.rote$matches("body"))&&i?.focus(),()=>{let l=s.contentDocument?.hasFocus();s.remove(),l&&(window.focus(),a instanceof HTMLElement&&
a.focus({preventScroll:!0}))}}var ne=3;function ve(e){let t=u("div","outline"),o=()=>{if(!t.rote$parentNode)return;let n=e();if(t.hidden=!n?.rote$isConnected,n){let{x:i,y:s,width:a,height:l}=n.rote$getBoundingClientRect(),f={left:i-
ne,top:s-ne,width:a+2*ne,height:l+2*ne};for(let[h,k]of Object.entries(f))t.style.setProperty(h,`${k}px`)}requestAnimationFrame(o)};return C(t),o(),()=>t.remove()}var E,re=!1;function se(e){K(),E={over:null,
picked:e,erase:ve(()=>E?.over??null)}}function K(){E?.erase(),E=void 0}function ie(e){let t=E?.picked;K(),t?.(e)}function Ue(e){let t=A(e);if(!t||t.rote$matches("html,body,iframe,frame"))return null;let o=T(
t);return o&&(r.isControl(o)||!r.textOf(t))?o:t}function qe(){y("pointermove",e=>{E&&(E.over=Ue(e))}),y("pointerout",({relatedTarget:e})=>{E&&(!e||e instanceof HTMLIFrameElement)&&(E.over=null)}),y("p\
ointerdown",e=>{if(r.armedWatch()&&ie(null),re=E!==void 0,!re)return;Q(e);let t=e.button===0&&Ue(e);t&&ie(t)});for(let e of["mousedown","pointerup","mouseup","click","auxclick","dblclick","contextmenu"])
y(e,t=>re&&Q(t));y("keydown",e=>{re=!1,r.armedWatch()&&ie(null),!(!E||e.key!=="Escape")&&(Q(e),ie(null))})}var Qt=/\b(one-time-code|cc-number|cc-csc)\b/i,eo=/passw(or)?d(?!less)|passphrase|passcode|^(pwd|pin|otp|cvv|cvc)$/i,to=/^(.{0,3}|[A-Za-z][a-z]{0,7})$/s,Je=new Set,ae=new Map,Ze=e=>[e.name,e.id].filter(
Boolean);function le(){for(let e of r.everything().elements)if(e instanceof HTMLInputElement&&r.isSecret(e))for(let t of Ze(e))Je.add(t)}function N(e){return!(e instanceof HTMLInputElement)||r.isPicker(
e)?!1:r.isSecret(e)||ae.has(e)||Qt.test(e.rote$getAttribute("autocomplete")??"")||Ze(e).some(t=>Je.has(t)||eo.test(t))}function j(e){return Ee(e)!==e}function Ee(e){let t=e;for(let{value:o}of ae.values())
if(!to.test(o))for(let n of[o,o.replace(/["\\]/g,"\\$&"),encodeURIComponent(o.toWellFormed())])t=t.replaceAll(n,"***");return t}function xe(e,t){if(!N(e)&&!j(t))return;let n=[...ae].find(([i,s])=>i!==
e&&s.value===t&&t.length>3)?.[1].name??(r.nameOf(e)||e.rote$getAttribute("name")||"password");return t&&ae.set(e,{name:n,value:t}),n}var et=()=>typeof roteRecord=="function";function p(e){let t=JSON.stringify({...e,origin},(o,n)=>typeof n=="string"&&!["kind","type","origin"].includes(o)?Ee(n).toWellFormed():n);typeof roteRecord=="f\
unction"&&roteRecord(t)}var oo=0,ke=()=>++oo,S=0,tt=new WeakMap,Qe=new WeakSet,H;function m(e){let t=e.id??ke(),{lesson:o}=e,n=o&&tt.get(o),i=n===H?.field?e.type!=="keypress":n&&H?.shown.has(n);return H&&
i&&P(H.id),H=void 0,o&&e.field&&(Qe.has(o)?o={...o,portrait:void 0}:Qe.add(o)),S=Math.max(S,t),p({kind:"step",...e,lesson:o,id:t}),t}function ot(e){let t=m({type:"click",lesson:d(e)}),o=n=>n.rote$checkVisibility(
{opacityProperty:!0,visibilityProperty:!0});H={id:t,field:e,shown:new Set(r.everything().elements.filter(o))}}function nt(){H=void 0}function P(...e){for(let t of e)p({kind:"drop",id:t})}var no=3e3;function d(e,t=()=>!0){
let o=s=>t(s)&&!j(s.value),n=r.learn(e,no),i=n.row&&{...n.row,locators:n.row.locators.filter(o),keys:n.row.keys.filter(s=>o({kind:"text",value:s}))};return n.locators=n.locators.filter(o),n.row=i?.locators.
length?i:void 0,!n.locators.length&&!n.row?.keys.length&&(n.place??=r.selectorFor(e)),tt.set(n,e),n}var ro=200,io=500,Y;function we(e){return[...e.rote$querySelectorAll("*")].some(o=>r.isControl(o)&&r.isVisible(o))||e.rote$matches("html,body")}function so(e){return e.rote$matches("html,body")||e.rote$getBoundingClientRect().
height>ro?!1:![...e.rote$querySelectorAll("*")].some(t=>r.looksClickable(t)&&!r.isControl(t))}function rt(){Y=void 0}function it(e){let o=r.everything().elements.filter(i=>i.rote$matches("dialog,[role\
$=dialog],[role=menu]")).filter(r.isVisible),n=!o.length||o.some(i=>r.rote$contains(i,e));n&&(Y={lesson:so(e)?d(e):void 0}),b(()=>{n||o.every(r.isVisible)||p({kind:"note",value:"a click beside a dialo\
g or menu closed it, and is no step; use its button or Escape"})},io)}function st(){if(!Y)return;let{lesson:e}=Y,t=new AbortController,o=()=>{t.abort(),e?m({type:"click",lesson:e}):p({kind:"note",value:"\
a click on an empty part of the page changed it, and is no step"})},n=new MutationObserver(o);n.observe(document,{subtree:!0,childList:!0,attributes:!0,characterData:!0}),t.signal.addEventListener("ab\
ort",()=>n.disconnect()),navigation.addEventListener("navigate",o,{signal:t.signal}),b(()=>t.abort()),Y=void 0}var _,ce=e=>r.roleOf(e)==="combobox"||e.rote$getAttribute("aria-haspopup")==="listbox",z=e=>r.roleOf(e)==="option",ao=e=>e.rote$getAttribute("aria-expanded")==="true";function de(e,t,o,n){let i=r.rote$closest(
e,s=>r.roleOf(s)==="listbox")!==null;_?.ids.at(-1)===n&&(_.element===e||i)?_.ids.push(o):_={element:e,lesson:t,ids:[o]}}function at(e){if(z(e))return e;let t=e.ariaActiveDescendantElement;return t&&z(
t)&&r.isVisible(t)?t:null}function pe(e){let t=r.rote$closest(e,f=>r.roleOf(f)==="listbox"),o=r.nameOf(e),n=t?.rote$matches("[aria-multiselectable=true]")&&e.rote$matches("[aria-selected=true]"),i=r.everything().
elements.filter(f=>z(f)&&r.nameOf(f)===o);if(!o||n||i.filter(r.isVisible).length>1)return!1;let s=_?.ids.at(-1)===S?_:void 0,a=r.focused(),l;if(s&&ce(s.element))P(...s.ids),l=s.lesson;else if(a&&ce(a)&&
ao(a)){let f=s&&r.parentOf(s.element);s&&f&&!r.isControl(s.element)&&r.rote$contains(f,a)&&P(...s.ids),l=d(a)}else if(t&&!ee(t))l=d(t);else return!1;return m({type:"select",lesson:l,values:[o]}),!0}var R=new Map,L,M;function lt(){R.clear(),L=M=void 0}function G(e){let t=R.get(e)??{field:ke(),lesson:d(e),value:r.valueOfField(e)};return R.set(e,t),t}var B=e=>r.rote$closest(e,r.isEditable);function Se(e){
R.get(e)?.value&&!r.valueOfField(e)&&R.delete(e),G(e).value=r.valueOfField(e),L=e}function ct(e){let t=G(e),o=r.valueOfField(e),n=o?xe(e,o):void 0;Object.assign(t,{value:o,isPlain:o!==""&&!n}),M=e,m({
type:"type",field:t.field,lesson:t.lesson,...n?{secret:n}:{value:o}})}function Le(e){let t=r.valueOfField(e);t&&e.rote$isConnected&&t!==R.get(e)?.value&&ct(e)}function Me(){L&&Le(L),L=void 0}function x(){
Me(),M=void 0;for(let[e,t]of R){let o=t.isPlain&&xe(e,t.value);o&&p({kind:"conceal",type:"type",field:t.field,secret:o}),o&&(t.isPlain=!1),e.rote$isConnected||R.delete(e)}}function dt(){let e=B(r.focused());
e&&(Se(e),b(()=>L===e&&Le(e)))}function lo(e){let t=o=>[...e.options].some(n=>n.label===o.label&&n.value!==o.value);return[...e.selectedOptions].map(o=>o.label&&!t(o)?o.label:o.value)}var pt=new WeakMap;
function ut(e,t){P(t.id),pt.set(e,t.lesson),e.rote$isConnected||e.addEventListener("input",o=>o.isTrusted&&w(()=>ue(o)))}function Oe(e,t){t?.length&&m({type:"upload",lesson:e,values:[...t].map(({name:o})=>o)})}
function ue(e){let[t]=e.composedPath();if(!(t instanceof Element))return;let o=r.shadowOf(t);if(o?.mode==="closed"){let n=i=>{i===e&&w(()=>ue(i))};o.addEventListener("input",n,{capture:!0,once:!0})}else if(t instanceof
HTMLSelectElement){let{field:n,lesson:i}=G(t);x(),m({type:"select",field:n,lesson:i,values:lo(t)})}else if(t instanceof HTMLInputElement&&t.type==="file")x(),Oe(pt.get(t)??d(t),t.files);else{let n=B(t),
i=!(e instanceof InputEvent)||e.inputType==="insertReplacementText";if(!n||n!==L&&!i)return;ct(n),b(()=>{M===n&&Le(n),L===n&&(L=void 0)})}}var co=4,po=1e3,W,mt,U=new WeakMap,ft=new MutationObserver(e=>{if(!(!W||performance.now()-W.since>po))for(let t of e)for(let o of t.type==="attributes"?[t.target]:t.addedNodes)U.has(o)||U.set(o,W.on)});
function gt(e){e?ft.observe(document,{subtree:!0,childList:!0,attributes:!0}):ft.disconnect()}function bt(e){let t=r.rote$closest(e,r.isControl)??e;t!==W?.on&&(W=t===mt||t.rote$matches("html,body")?void 0:
{on:t,since:performance.now()})}function q(e){[W,mt,U]=[void 0,e,new WeakMap]}function*ht(e){for(let t of e)t instanceof CSSStyleRule?yield t:t instanceof CSSGroupingRule&&(yield*ht(t.cssRules))}function uo(e){
try{return e.cssRules}catch{return[]}}function fo(e){let t=[...e.styleSheets,...e.adoptedStyleSheets];return[...ht(t.flatMap(o=>[...uo(o)]))].flatMap(({selectorText:o,style:n})=>{let i=()=>n.display&&
n.display!=="none"||n.visibility==="visible";return!o.includes(":hover")||!i()?[]:o.split(/,(?![^(]*\))/).flatMap(s=>{let a=/^(.*:hover[^\s>+~()]*)[\s>+~]+[^\s>+~]/.exec(s.trim())?.[1];return a&&!a.includes(
"(")?[[a,s]]:[]})})}function mo(e){let t=fo(e.rote$getRootNode());for(let o=e;o;o=o.rote$parentElement)for(let[n,i]of t){let s=o.rote$matches(i)?o.rote$parentElement?.rote$closest(n):void 0;if(!s)continue;
let a=l=>!l.rote$contains(e)&&r.isVisible(l)&&!!r.textOf(l);return[...s.rote$querySelectorAll(":scope > *")].find(a)??s}}function go(e){let t=ee(e),o=t&&(U.get(t)??U.get(t.rote$parentNode??t));return t&&
o&&$e(t,o)?T(o)??o:void 0}function yt(e){let t=[];for(let o=e;t.length<co;){let n=mo(o)??go(o);if(!n)break;let i=r.rote$contains(n,o)?r.textOf(o):"";t.unshift(d(n,({value:s})=>!i||!s.includes(i))),o=n}
return t}var bo=10,c,fe;function Ce(e){let t={Ctrl:e.ctrlKey,Alt:e.altKey,Shift:e.shiftKey,Meta:e.metaKey};return Object.entries(t).flatMap(([o,n])=>n?[o]:[])}function Te(e,t="click",o){let n=S,i={type:t,options:o,
lesson:d(e)},s=m(i);return de(e,i.lesson,s,n),{...i,id:s}}function Pe(e){fe=void 0,c={element:e,at:{x:0,y:0},leads:[],step:Te(e)}}function ho(e,t){let o=e.scrollHeight>e.clientHeight||e.scrollWidth>e.
clientWidth,n=t.offsetX>e.clientWidth||t.offsetY>e.clientHeight;return o&&n&&e.clientWidth>0&&getComputedStyle(e).overflow!=="visible"}function yo(e){let t=T(e);if(!t)return e instanceof SVGElement?e.
ownerSVGElement??e:e;if(t instanceof HTMLLabelElement)return t.control??t;let o=r.textOf(e);return r.isControl(t)||!o||o===r.textOf(t)||we(e)||r.learn(t).locators.some(({kind:i})=>i==="testid"||i==="i\
d")||t.rote$matches("[aria-haspopup],[draggable=true]")?t:e}function vt(e){let t=A(e);if(!t||e.button>2||!e.isPrimary)return;let o=M;le(),x(),rt();let n=yo(t),i=r.isEditable(n)||n.isContentEditable?B(
n):null;if(fe=c,c={element:n,at:{x:e.clientX,y:e.clientY},leads:[]},r.isDisabled(n)||n.rote$matches("select,option,[type=file i]")||ho(t,e))c=void 0;else if(i&&!i.rote$matches("[readonly]"))o&&o!==i&&
p({kind:"leave"}),ot(i),c=void 0;else if(!T(t)&&we(n))o&&p({kind:"leave"}),it(n);else if(e.button===0&&z(n)&&pe(n))c=void 0;else{c.leads=yt(n).map(a=>m({type:"hover",lesson:a}));let s={button:e.button===
1?"middle":void 0,modifiers:Ce(e).join("+")};c.step=e.button===2?Te(n,"rightclick"):Te(n,"click",s)}q(n)}function J(e){P(...e.leads,...e.step?[e.step.id]:[]),e.step=void 0}function Et(e){let t=n=>!n.rote$matches(
"html,body")&&r.learn(n).locators.some(({kind:i})=>i!=="text"),o=[e,r.parentOf(e)].find(n=>n&&t(n));return o&&(o===e||!r.textOf(e))?d(o,({kind:n})=>n!=="text"):d(e)}function xt(e){let t={x:e.clientX,y:e.
clientY};if(!c?.step||c.carried||e.button!==0||We(c.at,t)<bo)return;let{element:o,step:n}=c,i=o.rote$getBoundingClientRect(),s=({x:h,y:k})=>h>=i.left&&h<=i.right&&k>=i.top&&k<=i.bottom,a=getSelection()?.
isCollapsed===!1&&!T(o);if(s(c.at)&&s(t)&&!a)return;let l=document.elementsFromPoint(t.x,t.y).find(h=>!r.rote$contains(o,h)),f=o.rote$matches("button,a[href],input")&&s(c.at);a||f||!l||l.rote$matches(
"html,body")?J(c):m({type:"drag",id:n.id,lesson:n.lesson,to:Et(l)})}function kt(){c&&J(c)}function wt(e){let[t]=e.composedPath();!c||!(t instanceof Element)||(J(c),c.carried=d(t))}function St(e){let t=A(
e),o=c?.carried;if(c=void 0,t&&o)m({type:"drag",lesson:o,to:Et(t)});else if(t&&e.dataTransfer?.files.length){let n=a=>r.controlFor(a,l=>l.rote$matches("input[type=file i]")),i=r.rote$closest(t,a=>n(a)!==
null),s=i&&!i.rote$matches("html,body")&&n(i);s?Oe(d(s),e.dataTransfer.files):p({kind:"note",value:"a file that was dropped on the page is no step; choose it with the page's button"})}}function Lt(){c=
void 0}function Mt(){let[e,t]=[fe?.step,c?.step];if(!e||!t||e.lesson.ticks!==void 0)return;let o=e.lesson.locators[0]&&e.lesson.locators[0].value===t.lesson.locators[0]?.value;!c||fe?.element!==c.element&&
!o||(J(c),m({...e,type:"dblclick"}))}function Ot(e){let t=c;t?.step&&(t.step.type==="click"&&m({type:"rightclick",id:t.step.id,lesson:t.step.lesson}),b(()=>e.defaultPrevented||J(t)))}function Tt(e){let t=c?.
step;e instanceof HTMLInputElement&&t?.id===S&&ut(e,t)}var Eo={assert:"Click what to check",extract:"Click what to read"},xo=3e3,Re=0;function Ct(e){let t=Re;p({kind:"command",value:e}),b(()=>Re===t&&O?.bar.remove(),xo)}function ko(){let e=(l,f,h)=>oe(l,()=>Ct(
f),h),t=(l,f)=>{let h=oe(l,()=>Ct(h.ariaPressed==="true"?"resume":f));return h},o={assert:t("Assert","assert"),extract:t("Extract","extract"),undo:e("Undo","undo"),finish:e("Finish","finish","main"),move:oe(
"\u2195",()=>a.classList.toggle("high"),"soft")},[n,i]=[u("span","title"),u("span","count soft")],s=u("span","status",u("span","dot"),n,i),a=u("div","panel bar",s,...Object.values(o));Object.assign(a,
{role:"toolbar",ariaLabel:"Rote's recorder"}),o.move.title=o.move.ariaLabel="Move the bar";for(let l of a.rote$querySelectorAll("button"))l.tabIndex=-1;return{bar:a,title:n,count:i,...o}}var O;function Ie({
bar:e,pointing:t,steps:o=0}){if(Re++,!e||self!==top){O?.bar.remove();return}O??=ko(),O.title.textContent=t?Eo[t]:"Recording",O.count.textContent=t?"Esc cancels":`${o} step${o===1?"":"s"}`,O.assert.ariaPressed=
String(t==="assert"),O.extract.ariaPressed=String(t==="extract"),O.undo.disabled=o===0,C(O.bar)}var Pt=/^(Enter|Escape|Backspace|Delete|Insert|Home|End|Page(Up|Down)|Arrow\w+|F\d|F1[0-2])$/,wo=/^(F5|F11|F12|Alt\+Arrow(Left|Right)|(Ctrl|Meta)\+(Shift\+)?([-+=_\d[\]lnqrtw]|F5|Page\w+))$/,Ae=/^(Ctrl|Meta)\+(Shift\+)?[acdfghijopsu]$/,
He=/^(Home|End|Page\w+|Arrow\w+)$/,So=/^((Ctrl|Meta)\+(Shift\+)?[acvxyz]|(\w+\+)*(Backspace|Delete|Insert|Home|End|Arrow(Left|Right)))$/,Z=e=>[...e].length===1;function Lo(e){let t=e.ctrlKey||e.altKey||
e.metaKey,o=e.key===" "?"Space":t&&Z(e.key)?e.key.toLowerCase():e.key;return[...Z(o)&&!t?[]:Ce(e),o].join("+")}function $(e,t){let o=e&&!e.rote$matches("html,body")&&r.isVisible(e)?e:void 0,n=o&&r.isEditable(
o)?G(o):void 0,i=n?.lesson??(o&&d(o)),s=!i?.place||/^(Enter|Space|Arrow\w+)$/.test(t)||n;return()=>{x(),q();let a=S,l=m({type:"keypress",value:t,field:n?.field,lesson:s?i:void 0});o&&i&&de(o,i,l,a)}}function Mo(e,t,o){
let n=e instanceof HTMLInputElement,i=Z(t.key)&&!t.metaKey&&(!t.ctrlKey||t.altKey),s=r.isPicker(e)||e.rote$matches("[type=number i],[list]")||!n&&!ce(e);if(i&&r.valueOfField(e)){let k=$(e,o);I=()=>t.defaultPrevented&&
!r.valueOfField(e)&&!N(e)&&k()}if(i||So.test(o)||He.test(t.key)&&s){Se(e);return}let a=$(e,o);if(o==="Escape"||n&&Pt.test(o)){a();return}let l=()=>(e instanceof HTMLTextAreaElement?e.value:e.innerHTML).
length,f=l(),h=()=>t.defaultPrevented||!(Ae.test(o)||/^(Shift\+)?Enter$/.test(o));I=()=>h()&&l()<=f&&a()}var I,me=!1;function V(){I?.(),I=void 0,me=!1,Me()}function Rt(){I=void 0}function It(){let e=me&&
r.focused();me=!1,e&&Pe(e)}function Oo(e,t){return e.rote$matches("button,summary,input:is([type=button],[type=submit],[type=reset],[type=image])")?t==="Enter"||t==="Space":e.rote$matches("a[href]")?t===
"Enter":t==="Space"&&r.isCheckable(e)}function At(e){let t=Lo(e),o=r.focused(),n=B(o);if(V(),e.key==="Tab"&&M){p({kind:"leave"});let s=$(M,t);I=()=>e.defaultPrevented&&s()}if(e.isComposing||!(Z(e.key)||
Pt.test(e.key))||wo.test(t)||o?.rote$matches("select,[type=file i]")||e.repeat&&!n&&!He.test(e.key))return;let i=o&&t==="Enter"&&at(o);if(i&&x(),!(i&&pe(i)))if(n)Mo(n,e,t);else if(o&&Oo(o,t))le(),x(),
q(),Pe(o);else if(o?.rote$matches("input[type=radio i]")&&t.startsWith("Arrow"))me=!0;else if(Ae.test(t)||He.test(e.key)||t==="Space"){let s=$(o,t);I=()=>(e.defaultPrevented||o&&!Ae.test(t)&&r.isControl(
o))&&s()}else Z(e.key)?I=$(o,t):$(o,t)()}var To=120,Co=40;function Ht(e){let t=e.previousElementSibling,o=t?.textContent.replace(/[ \t\r\n]+/g," ").replace(/^ | $/g,""),n=t?.rote$matches("dt,th,label")||o?.endsWith(":");if(!t||!o||!n||o.length>
Co||o.includes('"')||!/^[a-z][\w-]*$/.test(t.rote$localName))return;let i=`//${t.rote$localName}[normalize-space()="${o}"]/following-sibling::*[1]`,s=document.evaluate(i,document,null,XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
return s.snapshotLength===1&&s.snapshotItem(0)===e?{words:o,locator:{kind:"xpath",value:i}}:void 0}function Ft(e,t){let o=t.toLowerCase(),n=({kind:a,value:l})=>(a==="text"||a==="role")&&o.includes(l.replace(
/^\w+:/,"").toLowerCase()),i=d(e,a=>!n(a)),s=Ht(e);return s?{...i,locators:[...i.locators,s.locator],place:void 0}:i}var Dt=e=>e.rote$matches("input,textarea,select");function Po(e){let t=(i,s=d(e))=>({
type:"assert",value:i,lesson:s}),o=r.textOf(e).replace(/\s+/g," ");if(r.isCheckable(e))return t(r.isChecked(e)?"checked":"unchecked");if(N(e)||j(o))return t("exists");if(Dt(e))return t(`valueEquals:${r.
valueOfField(e)}`);if(!o)return t("exists");let n=Ft(e,o);return t(`textContains:${o.slice(0,To)}`,n.place?d(e):n)}function Ro(e){if(N(e))return;let t=r.roleOf(e)==="columnheader"&&e.rote$closest("tab\
le,[role=table],[role=grid]"),o=t||e,n=Dt(o),i=n?"":r.textOf(o),s=r.nameOf(o),a=Ht(o)?.words||s!==i&&s||o.rote$getAttribute("id")||o.rote$getAttribute("data-testid")||(t?"table":"text"),l=n?"value":o.rote$matches(
"img")?"src":void 0;return{type:t?"extractTable":"extract",value:a,lesson:Ft(o,i),options:{attr:l}}}function Kt(e,t){let o=t instanceof HTMLLabelElement?t.control:null;return(e==="assert"?Po:Ro)(o??t)}var Nt=250,F={recording:!1};function Io(e){se(t=>{F.pointing=void 0,p({kind:"command",value:"resume"}),x();let o=t&&Kt(e,t);o?m(o):t&&p({kind:"note",value:"a password field is never read, so no extrac\
t was added"})})}function De(e){e.pointing!==F.pointing&&K(),e.pointing&&e.pointing!==F.pointing&&Io(e.pointing),F.recording&&!e.recording&&(V(),x(),lt(),nt()),be(),gt(e.recording),Ie(e),F=e}var _t=Number.
NEGATIVE_INFINITY;function Fe(){let e=_t+Nt-performance.now();e>Nt||(_t=performance.now()+Math.max(e,0),e>0?b(()=>p({kind:"near"}),e):p({kind:"near"}))}function g(e,t){y(e,o=>F.recording&&t(o))}function Bt(){
g("pointerover",e=>{let t=A(e);t&&bt(t),Fe()}),g("focusin",Fe),g("pointerdown",V),g("pointerdown",vt),g("pointerup",xt),g("pointercancel",kt),g("dblclick",Mt),g("contextmenu",Ot),g("dragstart",wt),g("\
drop",St),g("dragend",Lt),g("keydown",At),g("keyup",V),g("click",It),g("click",st);for(let e of["beforeinput","paste","cut"])g(e,()=>{Rt(),dt()});g("input",ue),g("pagehide",()=>{V(),Ie({recording:!1})}),
self===top&&(g("beforeunload",()=>queueMicrotask(()=>closed&&p({kind:"closes"}))),navigation.addEventListener("navigate",({isTrusted:e,navigationType:t,userInitiated:o})=>{!e||!F.recording||(t==="repl\
ace"&&p({kind:"replaces"}),t==="traverse"&&!o&&p({kind:"traverses"}))}))}function Wt(){et()&&(w(()=>De({recording:!0})),Fe())}var Ao=1e3,$t=5,X=new Map;function D(e){let t=X.get(e);X.delete(e),t?.remove()}function Vt(){[...X.keys()].forEach(D)}function Xt(e){let t=X.get(e);t&&(t.ticksLeft=$t)}function Ke(e,t){D(e);let o={remove:t,
ticksLeft:$t},n=()=>{X.get(e)===o&&(o.ticksLeft-- >0?b(n,Ao):D(e))};X.set(e,o),n()}function Ne(e,t){let{promise:o,resolve:n}=Promise.withResolvers();D(e);let i=t(s=>{n(s),D(e)});return Ke(e,()=>{i(),n(
null)}),o}var Ho={show:e=>w(()=>De(e)),chooserOpened:e=>w(()=>Tt(e)),dismiss:D,renew:Xt,pick:e=>Ne(e,t=>{let o=u("div","panel hint","Click the element that Rote should use. ",u("span","soft","Esc cancels"));return self===
top&&C(o),se(n=>t({lesson:n?d(n):void 0})),()=>{o.remove(),K()}}),highlight:(e,t)=>{let o=r.held(t);o?.scrollIntoView({block:"center",inline:"nearest",behavior:"instant"}),Ke(e,ve(()=>o))},ask:(e,t,o)=>Ne(
e,n=>Ge(t,o,n))};ge.overlay||(ge.overlay=Ho,Ye(),qe(),Bt(),y("pagehide",Vt),Wt());})();
