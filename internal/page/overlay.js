// Code generated from ts/overlay/main.ts by `make generate`. DO NOT EDIT.
"use strict";(()=>{var ue=rote,{kit:i}=rote,Fe=[];function h(e,t){let o=n=>{n.isTrusted&&k(()=>t(n))};Fe.push([e,o]),addEventListener(e,o,!0)}var It=new MutationObserver(me);function me(){for(let[e,t]of Fe)addEventListener(
e,t,!0);It.observe(document,{childList:!0})}function k(e){i.forget();try{return e()}finally{i.forget()}}function y(e,t=0){scheduler.postTask(()=>k(e),{delay:t,priority:"user-blocking"})}function q(e){
e.preventDefault(),e.stopImmediatePropagation()}function R(e){let[t]=e.composedPath();return t instanceof Element?i.elementAt(e.clientX,e.clientY,t):null}var De=(e,t)=>Math.hypot(t.x-e.x,t.y-e.y);function F(e){
return i.rote$closest(e,t=>["absolute","fixed"].includes(getComputedStyle(t).position))}var Ht=24;function J(e,t){if(!i.isVisible(t)||i.rote$contains(e,t))return!1;let[o,n]=[e.rote$getBoundingClientRect(),
t.rote$getBoundingClientRect()];return Math.max(o.left-n.right,n.left-o.right,o.top-n.bottom,n.top-o.bottom)<=Ht}function M(e){let t=o=>o instanceof HTMLLabelElement&&o.control!==null;return i.rote$closest(
e,o=>i.isControl(o)||t(o)||o.rote$hasAttribute("aria-haspopup"))??i.rote$closest(e,i.looksClickable)}var Ke=`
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
.dot { width: 9px; height: 9px; margin-right: 4px; border-radius: 50%; background: #e5383b; }
.title { font-weight: 600; }
.soft { color: var(--soft); }
.count { min-width: 56px; margin: 0 6px 0 4px; font-variant-numeric: tabular-nums; }
button {
  font: inherit; font-weight: 500; color: inherit; background: none; border: 0; border-radius: 7px; padding: 5px 11px;
  cursor: pointer;
}
button:hover { background: light-dark(#0000000f, #ffffff1a); }
button:disabled { opacity: 0.4; cursor: default; background: none; }
button[aria-pressed="true"] { color: var(--accent); box-shadow: inset 0 0 0 1.5px var(--accent); }
button.main { background: var(--accent); color: var(--on-accent); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
.card { top: 16px; left: auto; right: 16px; translate: none; width: 340px; max-height: calc(100% - 32px); }
.card.low { top: auto; bottom: 16px; }
body { margin: 0; padding: 8px 14px 14px; display: grid; gap: 10px; background: var(--paper); }
.head { display: flex; align-items: center; justify-content: space-between; margin: 0 -6px -6px 0; }
.message { font-size: 14px; white-space: pre-wrap; overflow-wrap: anywhere; max-height: 240px; overflow: auto; }
.answers { display: flex; justify-content: end; gap: 6px; }
input { font: inherit; color: inherit; background: none; border: 1px solid var(--line); border-radius: 7px; padding: 6px 9px; }
.outline {
  position: absolute; border: 2px solid #2f6bff; border-radius: 4px; background: #2f6bff1f; box-shadow: 0 0 0 1px #fff;
}
`;var Ft=250,Dt=`pointerdown pointerup pointermove pointerover pointerout mousedown mouseup mousemove mouseover mouseout
  click auxclick dblclick contextmenu touchstart touchend keydown keypress keyup beforeinput input paste copy cut focus
  focusin blur focusout compositionstart compositionupdate compositionend`.split(/\s+/);function f(e,t,...o){let n=document.createElement(e);return n.className=t,n.append(...o),n}var Ne=new WeakMap;function Kt(e,t){
Ne.set(e,t)}function Q(e,t,o=""){let n=f("button",o,e);return Kt(n,({type:r})=>r==="click"&&!n.disabled&&t()),n}function ge(e,t){let o=new t.CSSStyleSheet;o.replaceSync(Ke),e.adoptedStyleSheets=[o]}var v,
Z=!1;function Nt(){let e=document.createElement(`rote-overlay-${Math.random().toString(36).slice(2)}`),t=e.attachShadow({mode:"closed"});ge(t,window);let o=f("div","layer");return o.popover="manual",t.
append(o),i.ownHosts.add(e),{host:e,root:t,layer:o}}function _e(){if(!v?.layer.childElementCount){v?.host.remove(),Z=!1;return}let{host:e,layer:t}=v,n=i.rote$closest(i.focused(),r=>r.rote$matches("dia\
log:modal"))??[...document.rote$querySelectorAll("dialog:modal")].at(-1)??document.documentElement;n&&e.rote$parentNode!==n&&n.append(e),e.rote$isConnected&&!t.rote$matches(":popover-open")&&t.showPopover(),
y(_e,Ft)}function O(e){v?.host.ownerDocument!==document&&([v,Z]=[Nt(),!1]),e.rote$parentNode!==v.layer&&v.layer.append(e),Z||(Z=!0,_e())}function Be(){for(let e of Dt)h(e,t=>{if(!v||!t.composedPath().
includes(v.host))return;t.stopImmediatePropagation();let n=t instanceof MouseEvent&&(t.type!=="click"||t.detail>0)?v.root.elementFromPoint(t.clientX,t.clientY):v.root.activeElement;e==="mousedown"&&n?.rote$closest(
".bar")&&t.preventDefault(),n&&Ne.get(n)?.(t)})}var $e="Rote is waiting for you",_t=1e4;function be(e,t,o=""){let n=f("button",o,e);return n.addEventListener("click",({isTrusted:r})=>r&&t()),n}function Bt(e,t){let o=f("input","");return Object.assign(
o,{ariaLabel:e,autocomplete:"off",spellcheck:!1,maxLength:_t}),o.addEventListener("keydown",n=>{n.isTrusted&&n.key==="Enter"&&!n.isComposing&&!n.repeat&&t()}),o}function We(e,t,o){let n=m=>o({proceed:m,
value:r?.value.toWellFormed()??""}),r=t?Bt(e,()=>n(!0)):void 0,s=Object.assign(f("iframe","panel card"),{title:$e}),l=be("\u2195",()=>s.classList.toggle("low"),"soft");l.title=l.ariaLabel="Move the ca\
rd";let c=[f("div","head",f("span","title soft",$e),l),f("div","message",e),...r?[r]:[],f("div","answers",be("Stop the run",()=>n(!1)),be("Continue",()=>n(!0),"main"))],u=i.focused();return s.addEventListener(
"load",()=>{let m=s.contentDocument?.defaultView;if(!m)return;let{body:L}=m.document;ge(m.document,m),L.append(...c),new m.ResizeObserver(()=>s.style.setProperty("height",`${L.offsetHeight+2}px`)).observe(
L)}),O(s),(!u||u.rote$matches("body"))&&r?.focus(),()=>{let m=s.contentDocument?.hasFocus();s.remove(),m&&(window.focus(),u instanceof HTMLElement&&u.focus({preventScroll:!0}))}}var ee=3;function he(e){let t=f("div","outline"),o=()=>{if(!t.rote$parentNode)return;let n=e();if(t.hidden=!n?.rote$isConnected,n){let{x:r,y:s,width:l,height:c}=n.rote$getBoundingClientRect(),u={left:r-
ee,top:s-ee,width:l+2*ee,height:c+2*ee};for(let[m,L]of Object.entries(u))t.style.setProperty(m,`${L}px`)}requestAnimationFrame(o)};return O(t),o(),()=>t.remove()}var E,te=!1;function oe(e){D(),E={over:null,
picked:e,erase:he(()=>E?.over??null)}}function D(){E?.erase(),E=void 0}function Ve(e){let t=E?.picked;D(),t?.(e)}function je(e){let t=R(e);if(!t||t.rote$matches("html,body,iframe,frame"))return null;let o=M(
t);return o&&(i.isControl(o)||!i.textOf(t))?o:t}function Xe(){h("pointermove",e=>{E&&(E.over=je(e))}),h("pointerout",({relatedTarget:e})=>{E&&(!e||e instanceof HTMLIFrameElement)&&(E.over=null)}),h("p\
ointerdown",e=>{if(te=E!==void 0,!te)return;q(e);let t=e.button===0&&je(e);t&&Ve(t)});for(let e of["mousedown","pointerup","mouseup","click","auxclick","dblclick","contextmenu"])h(e,t=>te&&q(t));h("ke\
ydown",e=>{te=!1,!(!E||e.key!=="Escape")&&(q(e),Ve(null))})}var $t=/\b(one-time-code|cc-number|cc-csc)\b/i,Wt=/passw(or)?d(?!less)|passphrase|passcode|^(pwd|pin|otp|cvv|cvc)$/i,Vt=/^(.{0,3}|[A-Za-z][a-z]{0,7})$/s,Ye=new Set,ne=new Map,ze=e=>[e.name,e.id].filter(
Boolean);function re(){for(let e of i.everything().elements)if(e instanceof HTMLInputElement&&i.isSecret(e))for(let t of ze(e))Ye.add(t)}function ie(e){return!(e instanceof HTMLInputElement)||i.isPicker(
e)?!1:i.isSecret(e)||ne.has(e)||$t.test(e.rote$getAttribute("autocomplete")??"")||ze(e).some(t=>Ye.has(t)||Wt.test(t))}function V(e){return ye(e)!==e}function ye(e){let t=e;for(let{value:o}of ne.values())
if(!Vt.test(o))for(let n of[o,o.replace(/["\\]/g,"\\$&"),encodeURIComponent(o.toWellFormed())])t=t.replaceAll(n,"***");return t}function ve(e,t){if(!ie(e)&&!V(t))return;let n=[...ne].find(([r,s])=>r!==
e&&s.value===t&&t.length>3)?.[1].name??(i.nameOf(e)||e.rote$getAttribute("name")||"password");return t&&ne.set(e,{name:n,value:t}),n}var Ue=()=>typeof roteRecord=="function";function p(e){let t=JSON.stringify({...e,origin},(o,n)=>typeof n=="string"&&!["kind","type","origin"].includes(o)?ye(n).toWellFormed():n);typeof roteRecord=="f\
unction"&&roteRecord(t)}var jt=0,Ee=()=>++jt,x=0;function g(e){let t=e.id??Ee();return x=Math.max(x,t),p({kind:"step",...e,id:t}),t}function A(...e){for(let t of e)p({kind:"drop",id:t})}var Xt=3e3;function d(e,t=()=>!0){
let o=s=>t(s)&&!V(s.value),n=i.learn(e,Xt),r=n.row&&{...n.row,locators:n.row.locators.filter(o),keys:n.row.keys.filter(s=>o({kind:"text",value:s}))};return n.locators=n.locators.filter(o),n.row=r?.locators.
length?r:void 0,!n.locators.length&&!n.row?.keys.length&&(n.place??=i.selectorFor(e)),n}var K,se=e=>i.roleOf(e)==="combobox"||e.rote$getAttribute("aria-haspopup")==="listbox",j=e=>i.roleOf(e)==="option",Yt=e=>e.rote$getAttribute("aria-expanded")==="true";function le(e,t,o,n){let r=i.rote$closest(
e,s=>i.roleOf(s)==="listbox")!==null;K?.ids.at(-1)===n&&(K.element===e||r)?K.ids.push(o):K={element:e,lesson:t,ids:[o]}}function Ge(e){if(j(e))return e;let t=e.ariaActiveDescendantElement;return t&&j(
t)&&i.isVisible(t)?t:null}function ae(e){let t=i.rote$closest(e,u=>i.roleOf(u)==="listbox"),o=i.nameOf(e),n=t?.rote$matches("[aria-multiselectable=true]")&&e.rote$matches("[aria-selected=true]"),r=i.everything().
elements.filter(u=>j(u)&&i.nameOf(u)===o);if(!o||n||r.filter(i.isVisible).length>1)return!1;let s=K?.ids.at(-1)===x?K:void 0,l=i.focused(),c;if(s&&se(s.element))A(...s.ids),c=s.lesson;else if(l&&se(l)&&
Yt(l)){let u=s&&i.parentOf(s.element);s&&u&&!i.isControl(s.element)&&i.rote$contains(u,l)&&A(...s.ids),c=d(l)}else if(t&&!F(t))c=d(t);else return!1;return g({type:"select",lesson:c,values:[o]}),!0}var T=new Map,S,P;function qe(){T.clear(),S=P=void 0}function X(e){let t=T.get(e)??{field:Ee(),lesson:d(e),value:i.valueOfField(e)};return T.set(e,t),t}var N=e=>i.rote$closest(e,i.isEditable);function xe(e){
T.get(e)?.value&&!i.valueOfField(e)&&T.delete(e),X(e).value=i.valueOfField(e),S=e}function Je(e){let t=X(e),o=i.valueOfField(e),n=o?ve(e,o):void 0;Object.assign(t,{value:o,isPlain:o!==""&&!n}),P=e,g({
type:"type",field:t.field,lesson:t.lesson,...n?{secret:n}:{value:o}})}function we(e){let t=i.valueOfField(e);t&&e.rote$isConnected&&t!==T.get(e)?.value&&Je(e)}function ke(){S&&we(S),S=void 0}function w(){
ke(),P=void 0;for(let[e,t]of T){let o=t.isPlain&&ve(e,t.value);o&&p({kind:"conceal",type:"type",field:t.field,secret:o}),o&&(t.isPlain=!1),e.rote$isConnected||T.delete(e)}}function Ze(){let e=N(i.focused());
e&&(xe(e),y(()=>S===e&&we(e)))}function zt(e){let t=o=>[...e.options].some(n=>n.label===o.label&&n.value!==o.value);return[...e.selectedOptions].map(o=>o.label&&!t(o)?o.label:o.value)}var Qe=new WeakMap;
function et(e,t){A(t.id),Qe.set(e,t.lesson),e.rote$isConnected||e.addEventListener("input",o=>o.isTrusted&&k(()=>ce(o)))}function Se(e,t){t?.length&&g({type:"upload",lesson:e,values:[...t].map(({name:o})=>o)})}
function ce(e){let[t]=e.composedPath();if(!(t instanceof Element))return;let o=i.shadowOf(t);if(o?.mode==="closed"){let n=r=>{r===e&&k(()=>ce(r))};o.addEventListener("input",n,{capture:!0,once:!0})}else if(t instanceof
HTMLSelectElement){let{field:n,lesson:r}=X(t);w(),g({type:"select",field:n,lesson:r,values:zt(t)})}else if(t instanceof HTMLInputElement&&t.type==="file")w(),Se(Qe.get(t)??d(t),t.files);else{let n=N(t),
r=!(e instanceof InputEvent)||e.inputType==="insertReplacementText";if(!n||n!==S&&!r)return;Je(n),y(()=>{P===n&&we(n),S===n&&(S=void 0)})}}var Ut=4,Gt=1e3,_,ot,Y=new WeakMap,tt=new MutationObserver(e=>{if(!(!_||performance.now()-_.since>Gt))for(let t of e)for(let o of t.type==="attributes"?[t.target]:t.addedNodes)Y.has(o)||Y.set(o,_.on)});
function nt(e){e?tt.observe(document,{subtree:!0,childList:!0,attributes:!0}):tt.disconnect()}function rt(e){let t=i.rote$closest(e,i.isControl)??e;t!==_?.on&&(_=t===ot||t.rote$matches("html,body")?void 0:
{on:t,since:performance.now()})}function z(e){[_,ot,Y]=[void 0,e,new WeakMap]}function*it(e){for(let t of e)t instanceof CSSStyleRule?yield t:t instanceof CSSGroupingRule&&(yield*it(t.cssRules))}function qt(e){
try{return e.cssRules}catch{return[]}}function Jt(e){let t=[...e.styleSheets,...e.adoptedStyleSheets];return[...it(t.flatMap(o=>[...qt(o)]))].flatMap(({selectorText:o,style:n})=>{let r=()=>n.display&&
n.display!=="none"||n.visibility==="visible";return!o.includes(":hover")||!r()?[]:o.split(/,(?![^(]*\))/).flatMap(s=>{let l=/^(.*:hover[^\s>+~()]*)[\s>+~]+[^\s>+~]/.exec(s.trim())?.[1];return l&&!l.includes(
"(")?[[l,s]]:[]})})}function Zt(e){let t=Jt(e.rote$getRootNode());for(let o=e;o;o=o.rote$parentElement)for(let[n,r]of t){let s=o.rote$matches(r)?o.rote$parentElement?.rote$closest(n):void 0;if(!s)continue;
let l=c=>!c.rote$contains(e)&&i.isVisible(c)&&!!i.textOf(c);return[...s.rote$querySelectorAll(":scope > *")].find(l)??s}}function Qt(e){let t=F(e),o=t&&(Y.get(t)??Y.get(t.rote$parentNode??t));return t&&
o&&J(t,o)?M(o)??o:void 0}function st(e){let t=[];for(let o=e;t.length<Ut;){let n=Zt(o)??Qt(o);if(!n)break;let r=i.rote$contains(n,o)?i.textOf(o):"";t.unshift(d(n,({value:s})=>!r||!s.includes(r))),o=n}
return t}var eo=10,a,de,lt;function Me(e){let t={Ctrl:e.ctrlKey,Alt:e.altKey,Shift:e.shiftKey,Meta:e.metaKey};return Object.entries(t).flatMap(([o,n])=>n?[o]:[])}function Le(e,t="click",o){let n=x,r={type:t,options:o,
lesson:d(e)},s=g(r);return le(e,r.lesson,s,n),{...r,id:s}}function Oe(e){de=void 0,a={element:e,at:{x:0,y:0},leads:[],step:Le(e)}}function to(e,t){let o=e.scrollHeight>e.clientHeight||e.scrollWidth>e.
clientWidth,n=t.offsetX>e.clientWidth||t.offsetY>e.clientHeight;return o&&n&&e.clientWidth>0&&getComputedStyle(e).overflow!=="visible"}function oo(e){return[...e.rote$querySelectorAll("*")].some(o=>i.
isControl(o)&&i.isVisible(o))||e.rote$matches("html,body")}function no(e){e&&p({kind:"leave"});let o=i.everything().elements.filter(n=>n.rote$matches("dialog,[role$=dialog],[role=menu]")).filter(i.isVisible);
y(()=>{o.every(i.isVisible)||p({kind:"note",value:"a click beside a dialog or menu closed it, and is no step; use its button or Escape"})},500)}function ro(e){let[t,o]=[lt,F(e)];return t?.after===x&&o&&
J(o,t.field)?[g({type:"click",lesson:t.lesson})]:st(e).map(r=>g({type:"hover",lesson:r}))}function at(e){let t=R(e);if(!t||e.button>2||!e.isPrimary)return;let o=P!==void 0;re(),w();let n=M(t)??(t instanceof
SVGElement?t.ownerSVGElement??t:t),r=n instanceof HTMLLabelElement?n.control??n:n,s=i.isEditable(r)||r.isContentEditable?N(r):null;if(de=a,a={element:r,at:{x:e.clientX,y:e.clientY},leads:[]},i.isDisabled(
r)||r.rote$matches("select,option,[type=file i]")||to(t,e))a=void 0;else if(s&&!s.rote$matches("[readonly]"))lt={field:s,lesson:d(s),after:x},a=void 0;else if(!M(t)&&oo(r))no(o);else if(e.button===0&&
j(r)&&ae(r))a=void 0;else{a.leads=ro(r);let l={button:e.button===1?"middle":void 0,modifiers:Me(e).join("+")};a.step=e.button===2?Le(r,"rightclick"):Le(r,"click",l)}z(r)}function U(e){A(...e.leads,...e.
step?[e.step.id]:[]),e.step=void 0}function ct(e){let t=n=>!n.rote$matches("html,body")&&i.learn(n).locators.some(({kind:r})=>r!=="text"),o=[e,i.parentOf(e)].find(n=>n&&t(n));return o&&(o===e||!i.textOf(
e))?d(o,({kind:n})=>n!=="text"):d(e)}function dt(e){let t={x:e.clientX,y:e.clientY};if(!a?.step||a.carried||e.button!==0||De(a.at,t)<eo)return;let{element:o,step:n}=a,r=o.rote$getBoundingClientRect(),
s=({x:m,y:L})=>m>=r.left&&m<=r.right&&L>=r.top&&L<=r.bottom,l=getSelection()?.isCollapsed===!1&&!M(o);if(s(a.at)&&s(t)&&!l)return;let c=document.elementsFromPoint(t.x,t.y).find(m=>!i.rote$contains(o,m)),
u=o.rote$matches("button,a[href],input")&&s(a.at);l||u||!c||c.rote$matches("html,body")?U(a):g({type:"drag",id:n.id,lesson:n.lesson,to:ct(c)})}function pt(){a&&U(a)}function ft(e){let[t]=e.composedPath();
!a||!(t instanceof Element)||(U(a),a.carried=d(t))}function ut(e){let t=R(e),o=a?.carried;if(a=void 0,t&&o)g({type:"drag",lesson:o,to:ct(t)});else if(t&&e.dataTransfer?.files.length){let n=l=>i.controlFor(
l,c=>c.rote$matches("input[type=file i]")),r=i.rote$closest(t,l=>n(l)!==null),s=r&&!r.rote$matches("html,body")&&n(r);s?Se(d(s),e.dataTransfer.files):p({kind:"note",value:"a file that was dropped on t\
he page is no step; choose it with the page's button"})}}function mt(){a=void 0}function gt(){let[e,t]=[de?.step,a?.step];if(!e||!t||e.lesson.ticks!==void 0)return;let o=e.lesson.locators[0]&&e.lesson.
locators[0].value===t.lesson.locators[0]?.value;!a||de?.element!==a.element&&!o||(U(a),g({...e,type:"dblclick"}))}function bt(e){let t=a;t?.step&&(t.step.type==="click"&&g({type:"rightclick",id:t.step.
id,lesson:t.step.lesson}),y(()=>e.defaultPrevented||U(t)))}function ht(e){let t=a?.step;e instanceof HTMLInputElement&&t?.id===x&&navigator.userActivation.isActive&&et(e,t)}var so={assert:"Click what to check",extract:"Click what to read"};function lo(){let e=(r,s,l)=>Q(r,()=>p({kind:"command",value:s}),l),t=(r,s)=>{let l=Q(r,()=>p({kind:"command",value:l.ariaPressed==="\
true"?"resume":s}));return l},o={title:f("span","title"),count:f("span","count soft"),assert:t("Assert","assert"),extract:t("Extract","extract"),undo:e("Undo","undo"),finish:e("Finish","finish","main"),
move:Q("\u2195",()=>n.classList.toggle("high"),"soft")},n=f("div","panel bar",f("span","dot"),...Object.values(o));Object.assign(n,{role:"toolbar",ariaLabel:"Rote's recorder"}),o.move.title=o.move.ariaLabel=
"Move the bar";for(let r of n.rote$querySelectorAll("button"))r.tabIndex=-1;return{bar:n,...o}}var C;function Te({bar:e,pointing:t,steps:o=0}){if(!e||self!==top){C?.bar.remove();return}C??=lo(),C.title.
textContent=t?so[t]:"Recording",C.count.textContent=t?"Esc cancels":`${o} step${o===1?"":"s"}`,C.assert.ariaPressed=String(t==="assert"),C.extract.ariaPressed=String(t==="extract"),C.undo.disabled=o===
0,O(C.bar)}var yt=/^(Enter|Escape|Backspace|Delete|Insert|Home|End|Page(Up|Down)|Arrow\w+|F\d|F1[0-2])$/,ao=/^(F5|F11|F12|Alt\+Arrow(Left|Right)|(Ctrl|Meta)\+(Shift\+)?([-+=_\d[\]lnqrtw]|F5|Page\w+))$/,Pe=/^(Ctrl|Meta)\+(Shift\+)?[acdfghijopsu]$/,
Ce=/^(Home|End|Page\w+|Arrow\w+)$/,co=/^((Ctrl|Meta)\+(Shift\+)?[acvxyz]|(\w+\+)*(Backspace|Delete|Insert|Home|End|Arrow(Left|Right)))$/,G=e=>[...e].length===1;function po(e){let t=e.ctrlKey||e.altKey||
e.metaKey,o=e.key===" "?"Space":t&&G(e.key)?e.key.toLowerCase():e.key;return[...G(o)&&!t?[]:Me(e),o].join("+")}function pe(e,t){let o=e&&!e.rote$matches("html,body")&&i.isVisible(e)?e:void 0,n=o&&i.isEditable(
o)?X(o):void 0,r=n?.lesson??(o&&d(o)),s=!r?.place||/^(Enter|Space|Arrow\w+)$/.test(t)||n;return()=>{w(),z();let l=x,c=g({type:"keypress",value:t,field:n?.field,lesson:s?r:void 0});o&&r&&le(o,r,c,l)}}function fo(e,t,o){
let n=e instanceof HTMLInputElement,r=G(t.key)&&!t.metaKey&&(!t.ctrlKey||t.altKey),s=i.isPicker(e)||e.rote$matches("[type=number i],[list]")||!n&&!se(e);if(r||co.test(o)||Ce.test(t.key)&&s){xe(e);return}
let l=pe(e,o);if(o==="Escape"||n&&yt.test(o)){l();return}let c=()=>(e instanceof HTMLTextAreaElement?e.value:e.innerHTML).length,u=c(),m=()=>t.defaultPrevented||!(Pe.test(o)||/^(Shift\+)?Enter$/.test(
o));B=()=>m()&&c()<=u&&l()}var B,fe=!1;function $(){B?.(),B=void 0,fe=!1,ke()}function vt(){B=void 0}function Et(){let e=fe&&i.focused();fe=!1,e&&Oe(e)}function uo(e,t){return e.rote$matches("button,s\
ummary,input:is([type=button],[type=submit],[type=reset],[type=image])")?t==="Enter"||t==="Space":e.rote$matches("a[href]")?t==="Enter":t==="Space"&&i.isCheckable(e)}function xt(e){let t=po(e),o=i.focused(),
n=N(o);if($(),e.key==="Tab"&&P&&p({kind:"leave"}),e.isComposing||!(G(e.key)||yt.test(e.key))||ao.test(t)||o?.rote$matches("select,[type=file i]")||e.repeat&&!n&&!Ce.test(e.key))return;let r=o&&t==="En\
ter"&&Ge(o);if(r&&w(),!(r&&ae(r)))if(n)fo(n,e,t);else if(o&&uo(o,t))re(),w(),z(),Oe(o);else if(o?.rote$matches("input[type=radio i]")&&t.startsWith("Arrow"))fe=!0;else if(Pe.test(t)||Ce.test(e.key)||t===
"Space"){let s=pe(o,t);B=()=>(e.defaultPrevented||o&&!Pe.test(t)&&i.isControl(o))&&s()}else G(e.key)?B=pe(o,t):pe(o,t)()}var mo=120,go=40;function wt(e){let t=e.previousElementSibling,o=t?.textContent.replace(/[ \t\r\n]+/g," ").replace(/^ | $/g,""),n=t?.rote$matches("dt,th,label")||o?.endsWith(":");if(!t||!o||!n||o.length>
go||o.includes('"')||!/^[a-z][\w-]*$/.test(t.rote$localName))return;let r=`//${t.rote$localName}[normalize-space()="${o}"]/following-sibling::*[1]`,s=document.evaluate(r,document,null,XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
return s.snapshotLength===1&&s.snapshotItem(0)===e?{words:o,locator:{kind:"xpath",value:r}}:void 0}function kt(e,t){let o=t.toLowerCase(),n=({kind:l,value:c})=>(l==="text"||l==="role")&&o.includes(c.replace(
/^\w+:/,"").toLowerCase()),r=d(e,l=>!n(l)),s=wt(e);return s?{...r,locators:[...r.locators,s.locator],place:void 0}:r}var St=e=>e.rote$matches("input,textarea,select");function bo(e){let t=(r,s=d(e))=>({
type:"assert",value:r,lesson:s}),o=i.textOf(e).replace(/\s+/g," ");if(i.isCheckable(e))return t(i.isChecked(e)?"checked":"unchecked");if(ie(e)||V(o))return t("exists");if(St(e))return t(`valueEquals:${i.
valueOfField(e)}`);if(!o)return t("exists");let n=kt(e,o);return t(`textContains:${o.slice(0,mo)}`,n.place?d(e):n)}function ho(e){if(ie(e))return;let t=i.roleOf(e)==="columnheader"&&e.rote$closest("ta\
ble,[role=table],[role=grid]"),o=t||e,n=St(o),r=n?"":i.textOf(o),s=i.nameOf(o),l=wt(o)?.words||s!==r&&s||o.rote$getAttribute("id")||o.rote$getAttribute("data-testid")||(t?"table":"text"),c=n?"value":o.rote$matches(
"img")?"src":void 0;return{type:t?"extractTable":"extract",value:l,lesson:kt(o,r),options:{attr:c}}}function Lt(e,t){let o=t instanceof HTMLLabelElement?t.control:null;return(e==="assert"?bo:ho)(o??t)}var Mt=250,I={recording:!1};function yo(e){oe(t=>{I.pointing=void 0,p({kind:"command",value:"resume"}),w();let o=t&&Lt(e,t);o?g(o):t&&p({kind:"note",value:"a password field is never read, so no extrac\
t was added"})})}function Ae(e){e.pointing!==I.pointing&&D(),e.pointing&&e.pointing!==I.pointing&&yo(e.pointing),I.recording&&!e.recording&&($(),w(),qe()),me(),nt(e.recording),Te(e),I=e}var Ot=Number.
NEGATIVE_INFINITY;function Re(){let e=Ot+Mt-performance.now();e>Mt||(Ot=performance.now()+Math.max(e,0),e>0?y(()=>p({kind:"near"}),e):p({kind:"near"}))}function b(e,t){h(e,o=>I.recording&&t(o))}function Tt(){
b("pointerover",e=>{let t=R(e);t&&rt(t),Re()}),b("focusin",Re),b("pointerdown",$),b("pointerdown",at),b("pointerup",dt),b("pointercancel",pt),b("dblclick",gt),b("contextmenu",bt),b("dragstart",ft),b("\
drop",ut),b("dragend",mt),b("keydown",xt),b("keyup",$),b("click",Et),b("beforeinput",()=>{vt(),Ze()}),b("input",ce),b("pagehide",()=>{$(),Te({recording:!1})}),self===top&&(b("beforeunload",()=>queueMicrotask(
()=>closed&&p({kind:"closes"}))),navigation.addEventListener("navigate",({isTrusted:e,navigationType:t,userInitiated:o})=>{!e||!I.recording||(t==="replace"&&p({kind:"replaces"}),t==="traverse"&&!o&&p(
{kind:"traverses"}))}))}function Pt(){Ue()&&(k(()=>Ae({recording:!0})),Re())}var vo=1e3,Ct=5,W=new Map;function H(e){let t=W.get(e);W.delete(e),t?.remove()}function Rt(){[...W.keys()].forEach(H)}function At(e){let t=W.get(e);t&&(t.ticksLeft=Ct)}function Ie(e,t){H(e);let o={remove:t,
ticksLeft:Ct},n=()=>{W.get(e)===o&&(o.ticksLeft-- >0?y(n,vo):H(e))};W.set(e,o),n()}function He(e,t){let{promise:o,resolve:n}=Promise.withResolvers();H(e);let r=t(s=>{n(s),H(e)});return Ie(e,()=>{r(),n(
null)}),o}var Eo={show:e=>k(()=>Ae(e)),chooserOpened:e=>k(()=>ht(e)),dismiss:H,renew:At,pick:e=>He(e,t=>{let o=f("div","panel hint","Click the element that Rote should use. ",f("span","soft","Esc cancels"));return self===
top&&O(o),oe(n=>t({lesson:n?d(n):void 0})),()=>{o.remove(),D()}}),highlight:(e,t)=>{let o=i.held(t);o?.scrollIntoView({block:"center",inline:"nearest",behavior:"instant"}),Ie(e,he(()=>o))},ask:(e,t,o)=>He(
e,n=>We(t,o,n))};ue.overlay||(ue.overlay=Eo,Be(),Xe(),Tt(),h("pagehide",Rt),Pt());})();
