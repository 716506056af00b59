/* Code generated from ts/web/macros.ts by `make generate`. DO NOT EDIT. */
"use strict";(()=>{function make(tag,className,...children){let element=document.createElement(tag);return className&&(element.className=className),element.append(...children),element}function rendered(html){let template=document.
createElement("template");return template.innerHTML=html,template.content}function on(type,selector,listener){document.addEventListener(type,event=>{let element=event.target instanceof Element&&event.
target.closest(selector);element&&listener(element,event)})}var checkAfterMs=250;function asker(){let latest;return async(address,form)=>{latest?.abort(),latest=new AbortController;let{signal}=latest,body=new URLSearchParams([...new FormData(form)].map(([name,
value])=>[name,String(value)]));try{let response=await fetch(address,{method:"POST",body,signal});if(!response.ok)throw new Error(response.status===401?"you are signed out":response.statusText);return rendered(
await response.text())}catch(error){if(signal.aborted)return;throw error}}}function failure(what,error){return make("p","notice warn",`${what}: ${error instanceof Error?error.message:error}`)}function startStepForm(verdict2,form){
let ask=asker(),timer=0,check=async()=>{try{let answer=await ask(verdict2.dataset.verdict??"",form);answer&&verdict2.replaceChildren(answer)}catch(error){verdict2.replaceChildren(failure("Not checked",
error))}},showFields=()=>{let type=String(new FormData(form).get("type"));for(let part of form.querySelectorAll("[data-for]"))part.hidden=!part.dataset.for?.split(" ").includes(type)};form.addEventListener(
"input",()=>{showFields(),clearTimeout(timer),timer=setTimeout(check,checkAfterMs)}),showFields(),check()}function startPreview(){let ask=asker();on("change","[data-preview] :is(select, [name=headerRo\
w])",async control=>{let[form,old]=[control.closest("form"),control.closest("[data-preview]")];if(!(!form||!old||control.matches("[name=key], [name=onError]")))try{let fresh=(await ask(form.action,form))?.
querySelector("[data-preview]");if(!fresh)return;let focused=document.activeElement?.id;for(let input of fresh.querySelectorAll("input[id], [name=onError]")){let typed=document.getElementById(input.id);
(typed instanceof HTMLInputElement||typed instanceof HTMLSelectElement)&&(input.value=typed.value)}old.querySelector("details[open]")&&fresh.querySelector("details")?.toggleAttribute("open",!0),old.replaceChildren(
...fresh.childNodes),focused&&document.getElementById(focused)?.focus()}catch(error){old.prepend(failure("The preview is out of date",error))}})}function watchForQuestions(content){let title=document.
title,show=()=>{document.title=content.querySelector("[data-question]")?`Question · ${title}`:title};new MutationObserver(show).observe(content,{childList:!0,subtree:!0}),show()}var verdict=document.
querySelector("[data-verdict]"),stepForm=verdict?.closest("form");verdict&&stepForm&&startStepForm(verdict,stepForm);startPreview();var live=document.querySelector("[data-live]");live&&watchForQuestions(
live);})();
