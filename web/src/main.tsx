import type { Report } from "./data";
import { mount } from "./mount";

const root = document.getElementById("app");
const data = document.getElementById("data");
if (root && data) mount(root, JSON.parse(data.textContent) as Report);
