import SwaggerUI from "swagger-ui-dist/swagger-ui-es-bundle.js";
import "swagger-ui-dist/swagger-ui.css";

const domNode = document.getElementById("api");
document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);
SwaggerUI({ domNode, url: domNode?.dataset["schema"], validatorUrl: null, deepLinking: true, docExpansion: "none", filter: true });
