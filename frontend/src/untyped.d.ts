declare module "swagger-ui-dist/*";
