/* Code generated from ts/web/shell.ts by `make generate`. DO NOT EDIT. */
"use strict";(()=>{function make(tag,className,...children){let element=document.createElement(tag);return className&&(element.className=className),element.append(...children),element}function rendered(html){let template=document.
createElement("template");return template.innerHTML=html,template.content}function on(type,selector,listener){document.addEventListener(type,event=>{let element=event.target instanceof Element&&event.
target.closest(selector);element&&listener(element,event)})}function announce(tone,text){document.getElementById("notices")?.replaceChildren(...text?[make("p",`notice ${tone}`,text)]:[])}function gaps(text,takes){let found=[],open=[],key="",indent="";for(let{0:token,index}of text.matchAll(/"(?:[^"\\\n]|\\.)*"|[[\]{}]|\n */g))if(token.startsWith('"'))key=token.slice(1,-1);else if(token.
startsWith(`
`))indent=token.slice(1);else{let isOpening=token==="["||token==="{";isOpening?open.push({isWanted:token==="["&&takes(key,open.length+1),indent:`${indent}  `}):open.pop();let list=open.at(-1);list?.isWanted&&
found.push({at:index+1,isFirst:isOpening,indent:list.indent})}return found}function insertion(text,caret,item,takes){let all=gaps(text,takes),from=text.slice(0,caret).trimEnd().replace(/,$/,"").length,
gap=all.find(({at})=>at>=from)??all.at(-1);if(!gap)return;let[before,after]=gap.isFirst?["",/^\s*\]/.test(text.slice(gap.at))?"":","]:[",",""];return{at:gap.at,text:`${before}
${gap.indent}${item}${after}`}}var checkAfterMs=250,tokens=/("(?:[^"\\]|\\.)*")(\s*:)?|-?\d[\d.eE+-]*|true|false|null/g,maxPaintedLine=2e3,listsOf={commands:(_,depth)=>depth===1,steps:(key,depth)=>depth===3&&key==="commands",macro:(key,depth)=>depth===
2&&["steps","confirm","signIn"].includes(key)};function paintLine(text,number,isWrong){let line=make("div",isWrong?"wrong":"",make("span","at",String(number))),end=0;for(let match of text.length>maxPaintedLine?
[]:text.matchAll(tokens)){let token=match[1]??match[0];line.append(text.slice(end,match.index),make("span",match[2]?"key":match[1]?"text":"literal",token)),end=match.index+token.length}return line.append(
text.slice(end)),line}var Editor=class{constructor(root,input){this.root=root;this.input=input;root.classList.add("painted"),input.addEventListener("input",()=>{this.paint(),this.checking?.abort(),clearTimeout(
this.timer),this.timer=setTimeout(()=>this.check(),checkAfterMs)}),input.addEventListener("scroll",()=>this.paint()),input.addEventListener("keydown",event=>this.press(event)),this.part("inserter butt\
on").onclick=()=>this.insert(),new ResizeObserver(()=>this.paint()).observe(input),this.check()}root;input;problems=[];timer=0;checking;part(name){return this.root.querySelector(`.${name}`)}get lineHeight(){
return Number.parseFloat(getComputedStyle(this.input).lineHeight)}paint(){let{value,scrollTop,scrollLeft,clientHeight}=this.input,height=this.lineHeight,first=Math.max(0,Math.floor(scrollTop/height)-1),
shown=value.split(`
`).slice(first,first+Math.ceil(clientHeight/height)+2),wrong=new Set(this.problems.map(problem=>problem.line)),lines=make("div","",...shown.map((text,i)=>paintLine(text,first+i+1,wrong.has(first+i+1))));
lines.style.translate=`${-scrollLeft}px ${first*height-scrollTop}px`,this.part("paint").replaceChildren(lines)}press(event){if(event.key!=="Enter"||event.isComposing)return;if(event.preventDefault(),event.
ctrlKey||event.metaKey)return this.input.form?.requestSubmit();let before=this.input.value.slice(0,this.input.selectionStart),line=before.slice(before.lastIndexOf(`
`)+1);document.execCommand("insertText",!1,`
${/^ */.exec(line)?.[0]}${/[[{]$/.test(line)?"  ":""}`)}insert(){let option=this.part("inserter option:checked"),language="step"in option.dataset?"commands":this.root.dataset.editor??"",{value,selectionStart}=this.
input,edit=insertion(value,selectionStart||value.length,option.value,listsOf[language]??(()=>!1));if(!edit){this.part("verdict").replaceChildren(make("p","warn","There is no list here that this could \
go into."));return}this.input.focus(),this.input.setSelectionRange(edit.at,edit.at),document.execCommand("insertText",!1,edit.text)}async check(){this.checking=new AbortController;let{signal}=this.checking;
try{let address=`/editor/check?language=${this.root.dataset.editor}`,response=await fetch(address,{method:"POST",body:this.input.value,signal});if(!response.ok)throw new Error(response.status===401?"y\
ou are signed out":response.statusText);this.show(await response.json())}catch(error){let reason=error instanceof Error?error.message:error;signal.aborted||this.part("verdict").replaceChildren(make("p",
"warn",`Not checked: ${reason}`))}}show({problems,preview}){this.problems=problems,this.input.setAttribute("aria-invalid",String(problems.length>0));let lines=problems.map(problem=>{if(!problem.line)return make(
"p","bad",problem.message);let button=make("button","plain small",`Line ${problem.line}`);return button.type="button",button.onclick=()=>this.goTo(problem),make("p","bad",button," ",problem.message)});
this.part("verdict").replaceChildren(...lines.length>0?lines:[make("p","good","No problems")]),problems.length===0&&this.part("preview").replaceChildren(rendered(preview)),this.part("preview").classList.
toggle("stale",problems.length>0),this.paint()}goTo({line,column}){let lines=this.input.value.split(`
`),inLine=[...lines[line-1]??""].slice(0,column-1).join("").length,offset=lines.slice(0,line-1).reduce((sum,text)=>sum+text.length+1,inLine);this.input.focus(),this.input.setSelectionRange(offset,offset),
this.input.scrollTop=(line-1)*this.lineHeight-this.input.clientHeight/2}};function startEditors(){for(let root of document.querySelectorAll("[data-editor]")){let input=root.querySelector("textarea");input&&
new Editor(root,input)}}var resendAfterMs=3e3;function ask(question,answer,proceed){let dialog=document.querySelector("#confirm"),[text,yes]=[dialog?.querySelector("p"),dialog?.querySelector("[value=yes]")];!dialog||!text||!yes||
(text.textContent=question,yes.textContent=answer,dialog.returnValue="",dialog.onclose=()=>dialog.returnValue==="yes"&&proceed(),dialog.showModal())}function guardSending(){let sentAt=new WeakMap,confirmed;
on("submit","form[method=post]",(element,event)=>{let[form,button]=[element,event.submitter];button?.dataset.confirm&&button!==confirmed?(event.preventDefault(),ask(button.dataset.confirm,button.textContent,
()=>{confirmed=button,button.isConnected&&form.requestSubmit(button),confirmed=void 0})):event.timeStamp-(sentAt.get(form)??-1/0)<resendAfterMs?event.preventDefault():sentAt.set(form,event.timeStamp)})}
async function copy(button){let block=button.parentElement?.querySelector("pre");if(block){try{await navigator.clipboard.writeText(block.textContent),button.textContent="Copied"}catch{getSelection()?.
selectAllChildren(block),button.textContent="Selected"}setTimeout(()=>button.replaceChildren("Copy"),2e3)}}function showFailure(){let address=document.querySelector("main")?.dataset.address;address&&history.
replaceState(null,"",address);let problem=document.querySelector(".problem");for(let fold=problem?.closest("details");fold;fold=fold.parentElement?.closest("details"))fold.open=!0;problem?.focus()}function startForms(){
guardSending(),showFailure(),on("input","form",form=>form.toggleAttribute("data-dirty",!0)),on("click","[data-copy]",copy),on("change","[data-check-all]",element=>{let all=element;for(let box of all.form?.
elements??[])box instanceof HTMLInputElement&&box.name===all.dataset.checkAll&&(box.checked=all.checked)}),on("keydown","body",(_,event)=>{let search=document.querySelector("input[type=search]"),isTyping=event.
target instanceof Element&&event.target.matches("input, textarea, select");event.key!=="/"||event.ctrlKey||event.metaKey||isTyping||!search||(event.preventDefault(),search.focus())})}function words(at){let ahead=at.getTime()-Date.now(),relative=new Intl.RelativeTimeFormat("en");return Math.abs(ahead)<6e4?ahead>5e3?"within a minute":"just now":Math.abs(ahead)<36e5?relative.format(Math.
trunc(ahead/6e4),"minute"):Math.abs(ahead)<24*36e5?relative.format(Math.trunc(ahead/36e5),"hour"):at.toLocaleString(void 0,{dateStyle:"medium",timeStyle:"short"})}function wordTimes(root){for(let time of root.
querySelectorAll("time")){let at=new Date(time.dateTime);time.textContent=words(at),time.title=at.toLocaleString(void 0,{dateStyle:"full",timeStyle:"long"})}}function startTimes(){wordTimes(document),
setInterval(()=>wordTimes(document),6e4)}function keyOf(node){if(!(node instanceof Element))return node.nodeName;let purpose=node.matches("button")?node.textContent:node.getAttribute("href");return`${node.nodeName} ${node.getAttribute("id")??
""} ${purpose??""}`}function update(old,fresh){if(!(old instanceof Element&&fresh instanceof Element)){old.nodeValue!==fresh.nodeValue&&(old.nodeValue=fresh.nodeValue);return}if(!(old.matches("form[da\
ta-dirty], [data-editor]")||old.isEqualNode(fresh))){old instanceof HTMLDetailsElement&&fresh.toggleAttribute("open",old.open);for(let name of old.getAttributeNames())fresh.hasAttribute(name)||old.removeAttribute(
name);for(let{name,value}of fresh.attributes)old.getAttribute(name)!==value&&old.setAttribute(name,value);morph(old,fresh)}}function morph(old,fresh){let spare=Map.groupBy(old.childNodes,keyOf),pairs=[
...fresh.childNodes].map(node=>({node,kept:spare.get(keyOf(node))?.shift()}));for(let node of[...spare.values()].flat())node.remove();let next=old.firstChild;for(let{node,kept}of pairs)kept&&update(kept,
node),kept&&kept===next?next=kept.nextSibling:old.insertBefore(kept??node,next)}function follow(){let content=document.getElementById("content"),source,isCut=!1,connect=()=>{if(source?.close(),!content?.
dataset.live||document.hidden)return;let events=new EventSource(content.dataset.live);source=events;let hear=(name,isLast,act)=>events.addEventListener(name,event=>{isLast&&(events.close(),delete content.
dataset.live),act(JSON.parse(event.data))});hear("content",!1,html=>{let fresh=rendered(html);wordTimes(fresh),morph(content,fresh),isCut&&announce("",""),isCut=!1}),hear("end",!0,()=>{}),hear("go",!0,
address=>location.assign(address)),hear("stop",!0,reason=>announce("warn",`This page no longer updates. ${reason}`)),events.onerror=()=>{isCut=!0;let advice=events.readyState===EventSource.CLOSED?"Rel\
oad the page.":"Trying again…";announce("warn",`The connection to the server is lost. ${advice}`)}};document.addEventListener("visibilitychange",connect),addEventListener("pagehide",()=>source?.close()),
connect()}startForms();startTimes();startEditors();follow();})();
