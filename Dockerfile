FROM python:3.11-slim
WORKDIR /source
COPY . .
RUN pip install --no-cache-dir --constraint requirements.txt .

# Compiled code is cached, and secrets.toml is looked for, in this user's home.
RUN useradd --create-home dashboard
USER dashboard
WORKDIR /home/dashboard

EXPOSE 8501
ENTRYPOINT ["breast-risk", "serve", "--host", "0.0.0.0"]
