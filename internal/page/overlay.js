// Code generated from ts/overlay/main.ts by `make generate`. DO NOT EDIT.
"use strict";(()=>{var ue=rote,{kit:i}=rote,Ie=[];function g(e,t){let n=o=>{o.isTrusted&&v(()=>t(o))};Ie.push([e,n]),addEventListener(e,n,!0)}var Ot=new MutationObserver(me);function me(){for(let[e,t]of Ie)addEventListener(
e,t,!0);Ot.observe(document,{childList:!0})}function v(e){i.forget();try{return e()}finally{i.forget()}}function w(e,t=0){scheduler.postTask(()=>v(e),{delay:t,priority:"user-blocking"})}function q(e){
e.preventDefault(),e.stopImmediatePropagation()}function T(e){let[t]=e.composedPath();return t instanceof Element?i.elementAt(e.clientX,e.clientY,t):null}var Ae=(e,t)=>Math.hypot(t.x-e.x,t.y-e.y);function H(e){
return i.rote$closest(e,t=>["absolute","fixed"].includes(getComputedStyle(t).position))}var Pt=24;function J(e,t){if(!i.isVisible(t)||i.rote$contains(e,t))return!1;let[n,o]=[e.rote$getBoundingClientRect(),
t.rote$getBoundingClientRect()];return Math.max(n.left-o.right,o.left-n.right,n.top-o.bottom,o.top-n.bottom)<=Pt}function L(e){let t=n=>n instanceof HTMLLabelElement&&n.control!==null;return i.rote$closest(
e,n=>i.isControl(n)||t(n)||n.rote$hasAttribute("aria-haspopup"))??i.rote$closest(e,i.looksClickable)}var He=`
:host { all: initial !important; display: contents !important; }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
.layer {
  all: initial; position: fixed; inset: 0; pointer-events: none; direction: ltr; color-scheme: light dark;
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
.card { top: 16px; left: auto; right: 16px; translate: none; width: 340px; padding: 14px 16px; display: grid; gap: 10px; }
.message { font-size: 14px; white-space: pre-wrap; overflow-wrap: anywhere; max-height: 40vh; overflow: auto; }
.answers { display: flex; justify-content: end; gap: 6px; }
input { font: inherit; color: inherit; background: none; border: 1px solid var(--line); border-radius: 7px; padding: 6px 9px; }
.outline {
  position: absolute; border: 2px solid #2f6bff; border-radius: 4px; background: #2f6bff1f; box-shadow: 0 0 0 1px #fff;
}
`;var Ct=250,Tt=`pointerdown pointerup pointermove pointerover pointerout mousedown mouseup mousemove mouseover mouseout
  click auxclick dblclick contextmenu touchstart touchend keydown keypress keyup beforeinput input paste copy cut focus
  focusin blur focusout compositionstart compositionupdate compositionend`.split(/\s+/);function f(e,t,...n){let o=document.createElement(e);return o.className=t,o.append(...n),o}var Fe=new WeakMap;function be(e,t){
Fe.set(e,t)}function R(e,t,n=""){let o=f("button",n,e);return be(o,({type:r})=>r==="click"&&!o.disabled&&t()),o}var h,Z=!1;function Rt(){let e=document.createElement(`rote-overlay-${Math.random().toString(
36).slice(2)}`),t=e.attachShadow({mode:"closed"}),n=new CSSStyleSheet;n.replaceSync(He),t.adoptedStyleSheets=[n];let o=f("div","layer");return o.popover="manual",t.append(o),i.ownHosts.add(e),{host:e,
root:t,layer:o}}function De(){if(!h?.layer.childElementCount){h?.host.remove(),Z=!1;return}let{host:e,layer:t}=h,o=i.rote$closest(i.focused(),r=>r.rote$matches("dialog:modal"))??[...document.rote$querySelectorAll(
"dialog:modal")].at(-1)??document.documentElement;o&&e.rote$parentNode!==o&&o.append(e),e.rote$isConnected&&!t.rote$matches(":popover-open")&&t.showPopover(),w(De,Ct)}function M(e){h?.host.ownerDocument!==
document&&([h,Z]=[Rt(),!1]),e.rote$parentNode!==h.layer&&h.layer.append(e),Z||(Z=!0,De())}function Ke(){for(let e of Tt)g(e,t=>{if(!h||!t.composedPath().includes(h.host))return;t.stopImmediatePropagation();
let o=t instanceof MouseEvent&&(t.type!=="click"||t.detail>0)?h.root.elementFromPoint(t.clientX,t.clientY):h.root.activeElement;e==="mousedown"&&o?.rote$closest(".bar")&&t.preventDefault(),o&&Fe.get(o)?.(
t)})}function It(e,t){let n=f("input","");Object.assign(n,{ariaLabel:e,autocomplete:"off"});let[o,r]=["",!1];return be(n,s=>{s.type==="input"&&r?o=n.value:s.type==="input"&&(n.value=o),s.type.endsWith("inp\
ut")&&(r=s.type==="beforeinput"),s instanceof KeyboardEvent&&s.type==="keydown"&&s.key==="Enter"&&!s.isComposing&&t()}),n}function Ne(e,t,n){let o=l=>n({proceed:l,value:r?.value.toWellFormed()??""}),r=t?
It(e,()=>o(!0)):void 0,s=f("div","panel card",f("div","title soft","Rote is waiting for you"),f("div","message",e),...r?[r]:[],f("div","answers",R("Stop",()=>o(!1)),R("Continue",()=>o(!0),"main")));return Object.
assign(s,{role:"dialog",ariaLabel:"Rote is waiting for you"}),M(s),r?.focus(),()=>s.remove()}var Q=3;function ge(e){let t=f("div","outline"),n=()=>{if(!t.rote$parentNode)return;let o=e();if(t.hidden=!o?.rote$isConnected,o){let{x:r,y:s,width:l,height:c}=o.rote$getBoundingClientRect(),b={left:r-
Q,top:s-Q,width:l+2*Q,height:c+2*Q};for(let[S,G]of Object.entries(b))t.style.setProperty(S,`${G}px`)}requestAnimationFrame(n)};return M(t),n(),()=>t.remove()}var y,ee=!1;function te(e){F(),y={over:null,
picked:e,erase:ge(()=>y?.over??null)}}function F(){y?.erase(),y=void 0}function We(e){let t=y?.picked;F(),t?.(e)}function Be(e){let t=T(e);if(!t||t.rote$matches("html,body,iframe,frame"))return null;let n=L(
t);return n&&(i.isControl(n)||!i.textOf(t))?n:t}function $e(){g("pointermove",e=>{y&&(y.over=Be(e))}),g("pointerout",({relatedTarget:e})=>{y&&(!e||e instanceof HTMLIFrameElement)&&(y.over=null)}),g("p\
ointerdown",e=>{if(ee=y!==void 0,!ee)return;q(e);let t=e.button===0&&Be(e);t&&We(t)});for(let e of["mousedown","pointerup","mouseup","click","auxclick","dblclick","contextmenu"])g(e,t=>ee&&q(t));g("ke\
ydown",e=>{ee=!1,!(!y||e.key!=="Escape")&&(q(e),We(null))})}var At=/\b(one-time-code|cc-number|cc-csc)\b/i,Ht=/passw(or)?d(?!less)|passphrase|passcode|^(pwd|pin|otp|cvv|cvc)$/i,Ft=/^(.{0,3}|[A-Za-z][a-z]{0,7})$/s,_e=new Set,ne=new Map,Ve=e=>[e.name,e.id].filter(
Boolean);function oe(){for(let e of i.everything().elements)if(e instanceof HTMLInputElement&&i.isSecret(e))for(let t of Ve(e))_e.add(t)}function re(e){return!(e instanceof HTMLInputElement)||i.isPicker(
e)?!1:i.isSecret(e)||ne.has(e)||At.test(e.rote$getAttribute("autocomplete")??"")||Ve(e).some(t=>_e.has(t)||Ht.test(t))}function $(e){return he(e)!==e}function he(e){let t=e;for(let{value:n}of ne.values())
if(!Ft.test(n))for(let o of[n,n.replace(/["\\]/g,"\\$&"),encodeURIComponent(n.toWellFormed())])t=t.replaceAll(o,"***");return t}function ye(e,t){if(!re(e)&&!$(t))return;let o=[...ne].find(([r,s])=>r!==
e&&s.value===t&&t.length>3)?.[1].name??(i.nameOf(e)||e.rote$getAttribute("name")||"password");return t&&ne.set(e,{name:o,value:t}),o}var Ye=()=>typeof roteRecord=="function";function p(e){let t=JSON.stringify({...e,origin},(n,o)=>typeof o=="string"&&!["kind","type","origin"].includes(n)?he(o).toWellFormed():o);typeof roteRecord=="f\
unction"&&roteRecord(t)}var Dt=0,Ee=()=>++Dt,E=0;function u(e){let t=e.id??Ee();return E=Math.max(E,t),p({kind:"step",...e,id:t}),t}function I(...e){for(let t of e)p({kind:"drop",id:t})}var Kt=3e3;function d(e,t=()=>!0){
let n=s=>t(s)&&!$(s.value),o=i.learn(e,Kt),r=o.row&&{...o.row,locators:o.row.locators.filter(n),keys:o.row.keys.filter(s=>n({kind:"text",value:s}))};return o.locators=o.locators.filter(n),o.row=r?.locators.
length?r:void 0,!o.locators.length&&!o.row?.keys.length&&(o.place??=i.selectorFor(e)),o}var D,ie=e=>i.roleOf(e)==="combobox"||e.rote$getAttribute("aria-haspopup")==="listbox",_=e=>i.roleOf(e)==="option",Nt=e=>e.rote$getAttribute("aria-expanded")==="true";function se(e,t,n,o){let r=i.rote$closest(
e,s=>i.roleOf(s)==="listbox")!==null;D?.ids.at(-1)===o&&(D.element===e||r)?D.ids.push(n):D={element:e,lesson:t,ids:[n]}}function je(e){if(_(e))return e;let t=e.ariaActiveDescendantElement;return t&&_(
t)&&i.isVisible(t)?t:null}function le(e){let t=i.rote$closest(e,b=>i.roleOf(b)==="listbox"),n=i.nameOf(e),o=t?.rote$matches("[aria-multiselectable=true]")&&e.rote$matches("[aria-selected=true]"),r=i.everything().
elements.filter(b=>_(b)&&i.nameOf(b)===n);if(!n||o||r.filter(i.isVisible).length>1)return!1;let s=D?.ids.at(-1)===E?D:void 0,l=i.focused(),c;if(s&&ie(s.element))I(...s.ids),c=s.lesson;else if(l&&ie(l)&&
Nt(l)){let b=s&&i.parentOf(s.element);s&&b&&!i.isControl(s.element)&&i.rote$contains(b,l)&&I(...s.ids),c=d(l)}else if(t&&!H(t))c=d(t);else return!1;return u({type:"select",lesson:c,values:[n]}),!0}var O=new Map,k,P;function Xe(){O.clear(),k=P=void 0}function V(e){let t=O.get(e)??{field:Ee(),lesson:d(e),value:i.valueOfField(e)};return O.set(e,t),t}var K=e=>i.rote$closest(e,i.isEditable);function xe(e){
O.get(e)?.value&&!i.valueOfField(e)&&O.delete(e),V(e).value=i.valueOfField(e),k=e}function ze(e){let t=V(e),n=i.valueOfField(e),o=n?ye(e,n):void 0;Object.assign(t,{value:n,isPlain:n!==""&&!o}),P=e,u({
type:"type",field:t.field,lesson:t.lesson,...o?{secret:o}:{value:n}})}function ve(e){let t=i.valueOfField(e);t&&e.rote$isConnected&&t!==O.get(e)?.value&&ze(e)}function we(){k&&ve(k),k=void 0}function x(){
we(),P=void 0;for(let[e,t]of O){let n=t.isPlain&&ye(e,t.value);n&&p({kind:"conceal",type:"type",field:t.field,secret:n}),n&&(t.isPlain=!1),e.rote$isConnected||O.delete(e)}}function Ue(){let e=K(i.focused());
e&&(xe(e),w(()=>k===e&&ve(e)))}function Wt(e){let t=n=>[...e.options].some(o=>o.label===n.label&&o.value!==n.value);return[...e.selectedOptions].map(n=>n.label&&!t(n)?n.label:n.value)}var Ge=new WeakMap;
function qe(e,t){I(t.id),Ge.set(e,t.lesson),e.rote$isConnected||e.addEventListener("input",n=>n.isTrusted&&v(()=>ae(n)))}function ke(e,t){t?.length&&u({type:"upload",lesson:e,values:[...t].map(({name:n})=>n)})}
function ae(e){let[t]=e.composedPath();if(!(t instanceof Element))return;let n=i.shadowOf(t);if(n?.mode==="closed"){let o=r=>{r===e&&v(()=>ae(r))};n.addEventListener("input",o,{capture:!0,once:!0})}else if(t instanceof
HTMLSelectElement){let{field:o,lesson:r}=V(t);x(),u({type:"select",field:o,lesson:r,values:Wt(t)})}else if(t instanceof HTMLInputElement&&t.type==="file")x(),ke(Ge.get(t)??d(t),t.files);else{let o=K(t),
r=!(e instanceof InputEvent)||e.inputType==="insertReplacementText";if(!o||o!==k&&!r)return;ze(o),w(()=>{P===o&&ve(o),k===o&&(k=void 0)})}}var Bt=4,$t=1e3,N,Ze,Y=new WeakMap,Je=new MutationObserver(e=>{if(!(!N||performance.now()-N.since>$t))for(let t of e)for(let n of t.type==="attributes"?[t.target]:t.addedNodes)Y.has(n)||Y.set(n,N.on)});
function Qe(e){e?Je.observe(document,{subtree:!0,childList:!0,attributes:!0}):Je.disconnect()}function et(e){let t=i.rote$closest(e,i.isControl)??e;t!==N?.on&&(N=t===Ze||t.rote$matches("html,body")?void 0:
{on:t,since:performance.now()})}function j(e){[N,Ze,Y]=[void 0,e,new WeakMap]}function*tt(e){for(let t of e)t instanceof CSSStyleRule?yield t:t instanceof CSSGroupingRule&&(yield*tt(t.cssRules))}function _t(e){
try{return e.cssRules}catch{return[]}}function Vt(e){let t=[...e.styleSheets,...e.adoptedStyleSheets];return[...tt(t.flatMap(n=>[..._t(n)]))].flatMap(({selectorText:n,style:o})=>{let r=()=>o.display&&
o.display!=="none"||o.visibility==="visible";return!n.includes(":hover")||!r()?[]:n.split(/,(?![^(]*\))/).flatMap(s=>{let l=/^(.*:hover[^\s>+~()]*)[\s>+~]+[^\s>+~]/.exec(s.trim())?.[1];return l&&!l.includes(
"(")?[[l,s]]:[]})})}function Yt(e){let t=Vt(e.rote$getRootNode());for(let n=e;n;n=n.rote$parentElement)for(let[o,r]of t){let s=n.rote$matches(r)?n.rote$parentElement?.rote$closest(o):void 0;if(!s)continue;
let l=c=>!c.rote$contains(e)&&i.isVisible(c)&&!!i.textOf(c);return[...s.rote$querySelectorAll(":scope > *")].find(l)??s}}function jt(e){let t=H(e),n=t&&(Y.get(t)??Y.get(t.rote$parentNode??t));return t&&
n&&J(t,n)?L(n)??n:void 0}function nt(e){let t=[];for(let n=e;t.length<Bt;){let o=Yt(n)??jt(n);if(!o)break;let r=i.rote$contains(o,n)?i.textOf(n):"";t.unshift(d(o,({value:s})=>!r||!s.includes(r))),n=o}
return t}var Xt=10,a,ce,ot;function Le(e){let t={Ctrl:e.ctrlKey,Alt:e.altKey,Shift:e.shiftKey,Meta:e.metaKey};return Object.entries(t).flatMap(([n,o])=>o?[n]:[])}function Se(e,t="click",n){let o=E,r={type:t,options:n,
lesson:d(e)},s=u(r);return se(e,r.lesson,s,o),{...r,id:s}}function Me(e){ce=void 0,a={element:e,at:{x:0,y:0},leads:[],step:Se(e)}}function zt(e,t){let n=e.scrollHeight>e.clientHeight||e.scrollWidth>e.
clientWidth,o=t.offsetX>e.clientWidth||t.offsetY>e.clientHeight;return n&&o&&e.clientWidth>0&&getComputedStyle(e).overflow!=="visible"}function Ut(e){return[...e.rote$querySelectorAll("*")].some(n=>i.
isControl(n)&&i.isVisible(n))||e.rote$matches("html,body")}function Gt(e){e&&p({kind:"leave"});let n=i.everything().elements.filter(o=>o.rote$matches("dialog,[role$=dialog],[role=menu]")).filter(i.isVisible);
w(()=>{n.every(i.isVisible)||p({kind:"note",value:"a click beside a dialog or menu closed it, and is no step; use its button or Escape"})},500)}function qt(e){let[t,n]=[ot,H(e)];return t?.after===E&&n&&
J(n,t.field)?[u({type:"click",lesson:t.lesson})]:nt(e).map(r=>u({type:"hover",lesson:r}))}function rt(e){let t=T(e);if(!t||e.button>2||!e.isPrimary)return;let n=P!==void 0;oe(),x();let o=L(t)??(t instanceof
SVGElement?t.ownerSVGElement??t:t),r=o instanceof HTMLLabelElement?o.control??o:o,s=i.isEditable(r)||r.isContentEditable?K(r):null;if(ce=a,a={element:r,at:{x:e.clientX,y:e.clientY},leads:[]},i.isDisabled(
r)||r.rote$matches("select,option,[type=file i]")||zt(t,e))a=void 0;else if(s&&!s.rote$matches("[readonly]"))ot={field:s,lesson:d(s),after:E},a=void 0;else if(!L(t)&&Ut(r))Gt(n);else if(e.button===0&&
_(r)&&le(r))a=void 0;else{a.leads=qt(r);let l={button:e.button===1?"middle":void 0,modifiers:Le(e).join("+")};a.step=e.button===2?Se(r,"rightclick"):Se(r,"click",l)}j(r)}function X(e){I(...e.leads,...e.
step?[e.step.id]:[]),e.step=void 0}function it(e){let t=o=>!o.rote$matches("html,body")&&i.learn(o).locators.some(({kind:r})=>r!=="text"),n=[e,i.parentOf(e)].find(o=>o&&t(o));return n&&(n===e||!i.textOf(
e))?d(n,({kind:o})=>o!=="text"):d(e)}function st(e){let t={x:e.clientX,y:e.clientY};if(!a?.step||a.carried||e.button!==0||Ae(a.at,t)<Xt)return;let{element:n,step:o}=a,r=n.rote$getBoundingClientRect(),
s=({x:S,y:G})=>S>=r.left&&S<=r.right&&G>=r.top&&G<=r.bottom,l=getSelection()?.isCollapsed===!1&&!L(n);if(s(a.at)&&s(t)&&!l)return;let c=document.elementsFromPoint(t.x,t.y).find(S=>!i.rote$contains(n,S)),
b=n.rote$matches("button,a[href],input")&&s(a.at);l||b||!c||c.rote$matches("html,body")?X(a):u({type:"drag",id:o.id,lesson:o.lesson,to:it(c)})}function lt(){a&&X(a)}function at(e){let[t]=e.composedPath();
!a||!(t instanceof Element)||(X(a),a.carried=d(t))}function ct(e){let t=T(e),n=a?.carried;if(a=void 0,t&&n)u({type:"drag",lesson:n,to:it(t)});else if(t&&e.dataTransfer?.files.length){let o=l=>i.controlFor(
l,c=>c.rote$matches("input[type=file i]")),r=i.rote$closest(t,l=>o(l)!==null),s=r&&!r.rote$matches("html,body")&&o(r);s?ke(d(s),e.dataTransfer.files):p({kind:"note",value:"a file that was dropped on t\
he page is no step; choose it with the page's button"})}}function dt(){a=void 0}function pt(){let[e,t]=[ce?.step,a?.step];if(!e||!t||e.lesson.ticks!==void 0)return;let n=e.lesson.locators[0]&&e.lesson.
locators[0].value===t.lesson.locators[0]?.value;!a||ce?.element!==a.element&&!n||(X(a),u({...e,type:"dblclick"}))}function ft(e){let t=a;t?.step&&(t.step.type==="click"&&u({type:"rightclick",id:t.step.
id,lesson:t.step.lesson}),w(()=>e.defaultPrevented||X(t)))}function ut(e){let t=a?.step;e instanceof HTMLInputElement&&t?.id===E&&navigator.userActivation.isActive&&qe(e,t)}var Zt={assert:"Click what to check",extract:"Click what to read"};function Qt(){let e=(r,s,l)=>R(r,()=>p({kind:"command",value:s}),l),t=(r,s)=>{let l=R(r,()=>p({kind:"command",value:l.ariaPressed==="\
true"?"resume":s}));return l},n={title:f("span","title"),count:f("span","count soft"),assert:t("Assert","assert"),extract:t("Extract","extract"),undo:e("Undo","undo"),finish:e("Finish","finish","main"),
move:R("\u2195",()=>o.classList.toggle("high"),"soft")},o=f("div","panel bar",f("span","dot"),...Object.values(n));Object.assign(o,{role:"toolbar",ariaLabel:"Rote's recorder"}),n.move.title=n.move.ariaLabel=
"Move the bar";for(let r of o.rote$querySelectorAll("button"))r.tabIndex=-1;return{bar:o,...n}}var C;function Oe({bar:e,pointing:t,steps:n=0}){if(!e||self!==top){C?.bar.remove();return}C??=Qt(),C.title.
textContent=t?Zt[t]:"Recording",C.count.textContent=t?"Esc cancels":`${n} step${n===1?"":"s"}`,C.assert.ariaPressed=String(t==="assert"),C.extract.ariaPressed=String(t==="extract"),C.undo.disabled=n===
0,M(C.bar)}var mt=/^(Enter|Escape|Backspace|Delete|Insert|Home|End|Page(Up|Down)|Arrow\w+|F\d|F1[0-2])$/,en=/^(F5|F11|F12|Alt\+Arrow(Left|Right)|(Ctrl|Meta)\+(Shift\+)?([-+=_\d[\]lnqrtw]|F5|Page\w+))$/,Pe=/^(Ctrl|Meta)\+(Shift\+)?[acdfghijopsu]$/,
Ce=/^(Home|End|Page\w+|Arrow\w+)$/,tn=/^((Ctrl|Meta)\+(Shift\+)?[acvxyz]|(\w+\+)*(Backspace|Delete|Insert|Home|End|Arrow(Left|Right)))$/,z=e=>[...e].length===1;function nn(e){let t=e.ctrlKey||e.altKey||
e.metaKey,n=e.key===" "?"Space":t&&z(e.key)?e.key.toLowerCase():e.key;return[...z(n)&&!t?[]:Le(e),n].join("+")}function de(e,t){let n=e&&!e.rote$matches("html,body")&&i.isVisible(e)?e:void 0,o=n&&i.isEditable(
n)?V(n):void 0,r=o?.lesson??(n&&d(n)),s=!r?.place||/^(Enter|Space|Arrow\w+)$/.test(t)||o;return()=>{x(),j();let l=E,c=u({type:"keypress",value:t,field:o?.field,lesson:s?r:void 0});n&&r&&se(n,r,c,l)}}function on(e,t,n){
let o=e instanceof HTMLInputElement,r=z(t.key)&&!t.metaKey&&(!t.ctrlKey||t.altKey),s=i.isPicker(e)||e.rote$matches("[type=number i],[list]")||!o&&!ie(e);if(r||tn.test(n)||Ce.test(t.key)&&s){xe(e);return}
let l=de(e,n);if(n==="Escape"||o&&mt.test(n)){l();return}let c=()=>(e instanceof HTMLTextAreaElement?e.value:e.innerHTML).length,b=c(),S=()=>t.defaultPrevented||!(Pe.test(n)||/^(Shift\+)?Enter$/.test(
n));W=()=>S()&&c()<=b&&l()}var W,pe=!1;function B(){W?.(),W=void 0,pe=!1,we()}function bt(){W=void 0}function gt(){let e=pe&&i.focused();pe=!1,e&&Me(e)}function rn(e,t){return e.rote$matches("button,s\
ummary,input:is([type=button],[type=submit],[type=reset],[type=image])")?t==="Enter"||t==="Space":e.rote$matches("a[href]")?t==="Enter":t==="Space"&&i.isCheckable(e)}function ht(e){let t=nn(e),n=i.focused(),
o=K(n);if(B(),e.key==="Tab"&&P&&p({kind:"leave"}),e.isComposing||!(z(e.key)||mt.test(e.key))||en.test(t)||n?.rote$matches("select,[type=file i]")||e.repeat&&!o&&!Ce.test(e.key))return;let r=n&&t==="En\
ter"&&je(n);if(r&&x(),!(r&&le(r)))if(o)on(o,e,t);else if(n&&rn(n,t))oe(),x(),j(),Me(n);else if(n?.rote$matches("input[type=radio i]")&&t.startsWith("Arrow"))pe=!0;else if(Pe.test(t)||Ce.test(e.key)||t===
"Space"){let s=de(n,t);W=()=>(e.defaultPrevented||n&&!Pe.test(t)&&i.isControl(n))&&s()}else z(e.key)?W=de(n,t):de(n,t)()}var sn=120,ln=40;function yt(e){let t=e.previousElementSibling,n=t?.textContent.replace(/[ \t\r\n]+/g," ").replace(/^ | $/g,""),o=t?.rote$matches("dt,th,label")||n?.endsWith(":");if(!t||!n||!o||n.length>
ln||n.includes('"')||!/^[a-z][\w-]*$/.test(t.rote$localName))return;let r=`//${t.rote$localName}[normalize-space()="${n}"]/following-sibling::*[1]`,s=document.evaluate(r,document,null,XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
return s.snapshotLength===1&&s.snapshotItem(0)===e?{words:n,locator:{kind:"xpath",value:r}}:void 0}function Et(e,t){let n=t.toLowerCase(),o=({kind:l,value:c})=>(l==="text"||l==="role")&&n.includes(c.replace(
/^\w+:/,"").toLowerCase()),r=d(e,l=>!o(l)),s=yt(e);return s?{...r,locators:[...r.locators,s.locator],place:void 0}:r}var xt=e=>e.rote$matches("input,textarea,select");function an(e){let t=(r,s=d(e))=>({
type:"assert",value:r,lesson:s}),n=i.textOf(e).replace(/\s+/g," ");if(i.isCheckable(e))return t(i.isChecked(e)?"checked":"unchecked");if(re(e)||$(n))return t("exists");if(xt(e))return t(`valueEquals:${i.
valueOfField(e)}`);if(!n)return t("exists");let o=Et(e,n);return t(`textContains:${n.slice(0,sn)}`,o.place?d(e):o)}function cn(e){if(re(e))return;let t=i.roleOf(e)==="columnheader"&&e.rote$closest("ta\
ble,[role=table],[role=grid]"),n=t||e,o=xt(n),r=o?"":i.textOf(n),s=i.nameOf(n),l=yt(n)?.words||s!==r&&s||n.rote$getAttribute("id")||n.rote$getAttribute("data-testid")||(t?"table":"text"),c=o?"value":n.rote$matches(
"img")?"src":void 0;return{type:t?"extractTable":"extract",value:l,lesson:Et(n,r),options:{attr:c}}}function vt(e,t){let n=t instanceof HTMLLabelElement?t.control:null;return(e==="assert"?an:cn)(n??t)}var wt=250,A={recording:!1};function dn(e){te(t=>{A.pointing=void 0,p({kind:"command",value:"resume"}),x();let n=t&&vt(e,t);n?u(n):t&&p({kind:"note",value:"a password field is never read, so no extrac\
t was added"})})}function Re(e){e.pointing!==A.pointing&&F(),e.pointing&&e.pointing!==A.pointing&&dn(e.pointing),A.recording&&!e.recording&&(B(),x(),Xe()),me(),Qe(e.recording),Oe(e),A=e}var kt=Number.
NEGATIVE_INFINITY;function Te(){let e=kt+wt-performance.now();e>wt||(kt=performance.now()+Math.max(e,0),e>0?w(()=>p({kind:"near"}),e):p({kind:"near"}))}function m(e,t){g(e,n=>A.recording&&t(n))}function St(){
m("pointerover",e=>{let t=T(e);t&&et(t),Te()}),m("focusin",Te),m("pointerdown",B),m("pointerdown",rt),m("pointerup",st),m("pointercancel",lt),m("dblclick",pt),m("contextmenu",ft),m("dragstart",at),m("\
drop",ct),m("dragend",dt),m("keydown",ht),m("keyup",B),m("click",gt),m("beforeinput",()=>{bt(),Ue()}),m("input",ae),m("pagehide",()=>{B(),Oe({recording:!1})}),self===top&&(m("beforeunload",()=>queueMicrotask(
()=>closed&&p({kind:"closes"}))),navigation.addEventListener("navigate",({isTrusted:e,navigationType:t,userInitiated:n})=>{!e||!A.recording||(t==="replace"&&p({kind:"replaces"}),t==="traverse"&&!n&&p(
{kind:"traverses"}))}))}function Lt(){Ye()&&(v(()=>Re({recording:!0})),Te())}var U=new Map;function fe(e){U.get(e)?.(),U.delete(e)}function Mt(e,t){let{promise:n,resolve:o}=Promise.withResolvers();fe(e);let r=t(s=>{o(s),fe(e)});return U.set(e,()=>{r(),o(null)}),n}var pn={show:e=>v(
()=>Re(e)),chooserOpened:e=>v(()=>ut(e)),dismiss:fe,pick:e=>Mt(e,t=>{let n=f("div","panel hint","Click the element that Rote should use. ",f("span","soft","Esc cancels"));return self===top&&M(n),te(o=>t(
{lesson:o?d(o):void 0})),()=>{n.remove(),F()}}),highlight:(e,t)=>{let n=i.held(t);n?.scrollIntoView({block:"center",inline:"nearest",behavior:"instant"}),U.set(e,ge(()=>n))},ask:(e,t,n)=>Mt(e,o=>Ne(t,
n,o))};ue.overlay||(ue.overlay=pn,Ke(),$e(),St(),g("pagehide",()=>[...U.keys()].forEach(fe)),Lt());})();
